"""A Flask route that does nothing, under the gunicorn that `nextword serve` sets up."""

from gevent import monkey

monkey.patch_all()

import socket  # noqa: E402
import sys  # noqa: E402

from flask import Flask  # noqa: E402

from nextword.servers.gunicorn import serve  # noqa: E402

app = Flask(__name__)


@app.post("/")
def nothing():
    return "ok"


listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
serve(app, listener, {"workers": 1, "graceful_timeout": 0, "client_timeout": 30}, lambda pid: None)
