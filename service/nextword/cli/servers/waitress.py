"""waitress, for where gunicorn does not run. Each request under way holds a thread."""

import logging
import signal
import socket
import sys
import time
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from nextword.errors import HangUpError

THREADS = 64
MAX_CONNECTIONS = 500  # select() on Windows takes 512


def serve(app: WSGIApplication, listener: socket.socket, options: dict[str, Any]) -> None:
    logging.getLogger("waitress").addFilter(_is_unplanned)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}  # waitress lists its open sockets here
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS,
        channel_timeout=max(round(options["client_timeout"]), 1),
        cleanup_interval=1,
        channel_request_lookahead=1,  # keeps it reading, so that it notices a client leave
        # It stores a body before we see it. With room over our limit, our refusal is the one sent.
        max_request_body_size=max(8 * options["body_bytes"], 2 * options["provider_body_bytes"]),
        outbuf_high_watermark=2**20,
        ident="nextword",
    )
    stop_at: list[float] = []

    def stop_soon(*_: object) -> None:
        stop_at.append(time.monotonic() + options["graceful_timeout"])

    signal.signal(signal.SIGTERM, stop_soon)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not nohup
        signal.signal(signal.SIGHUP, stop_soon)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    try:
        while not stop_at or (_is_busy(server) and time.monotonic() < stop_at[0]):
            server.accepting = not stop_at
            wasyncore.loop(timeout=0.25, map=channels, count=1)
            _drop_stalled_clients(server, options["client_timeout"])
    except KeyboardInterrupt:
        sys.exit(0)


def _drop_stalled_clients(server: Any, seconds: float) -> None:
    """waitress times out an idle connection, but not one that leaves its reply unread."""
    for channel in list(server.active_channels.values()):
        is_blocked = channel.total_outbufs_len > server.adj.outbuf_high_watermark
        if is_blocked and time.time() - channel.last_activity > seconds:
            channel.handle_close()


def _is_busy(server: Any) -> bool:
    return any(each.requests or each.total_outbufs_len for each in server.active_channels.values())


def _is_unplanned(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], HangUpError))
