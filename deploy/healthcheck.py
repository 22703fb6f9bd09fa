"""The image's health check, in Python because the image has no curl. Exit status 0 is healthy."""

import os
import sys
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException  # unlike urllib, it ignores HTTP_PROXY

LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
DEFAULT_PORT = 8000

host, given = os.environ["NEXTWORD_HOST"], os.environ["NEXTWORD_PORT"]
port = DEFAULT_PORT if "://" in given else int(given)  # as the server reads it
connection = HTTPConnection(LOOPBACK.get(host, host), port, timeout=4)
try:
    connection.request("GET", "/health")
    status = connection.getresponse().status
except (OSError, HTTPException) as error:
    sys.exit(f"No answer on port {port}: {error}")
if status != HTTPStatus.OK:
    sys.exit(f"/health answered {status}.")
