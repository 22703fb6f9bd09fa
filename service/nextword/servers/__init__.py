"""The two WSGI servers that run the application, and the socket that they listen on."""

import errno
import socket

from nextword.errors import NextwordError

BACKLOG = 4096


def listen(host: str, port: int, option: str) -> socket.socket:
    """`option` is how the caller chooses a port, for the advice if this one is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, ValueError, TypeError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} is taken. Stop what is using it, or add {option}{port + 1}."
        else:
            message = f"Cannot listen on {host} port {port}: {getattr(error, 'strerror', error)}."
        raise NextwordError(message) from None


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
