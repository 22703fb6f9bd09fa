"""A second local server that plays the real provider, so that no test names a real host."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        self.server.heard.append("connection")
        super().setup()

    def do_GET(self):
        self.server.heard.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        _, _, target = self.path.partition("?redirect=")
        self.send_response(307 if target else 200)
        self.send_header("Location", target)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    """Its `heard` lists each connection and each path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
