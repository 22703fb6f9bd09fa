"""waitress, for where gunicorn does not run. Each request under way holds a thread."""

import logging
import math
import signal
import socket
import sys
import time
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

from nextword.engine.limits import Limits
from nextword.errors import HangUpError

THREADS = 64
MAX_CONNECTIONS = 500  # select() on Windows takes 512


class WaitressServer:
    def __init__(
        self,
        app: WSGIApplication,
        listener: socket.socket,
        limits: Limits = Limits(),  # noqa: B008
        client_timeout: float = 30,
    ) -> None:
        logging.getLogger("waitress").addFilter(_is_unplanned)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}  # waitress lists its open sockets here
        self._client_timeout, self._stop_at = client_timeout, math.inf
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[listener],
            threads=THREADS,
            connection_limit=MAX_CONNECTIONS,
            channel_timeout=max(round(client_timeout), 1),
            cleanup_interval=1,
            channel_request_lookahead=1,  # keeps it reading, so that it notices a client leave
            # It reads a whole body first. Its limit is above ours, so that our error is sent.
            max_request_body_size=max(8 * limits.body_bytes, 2 * limits.provider_body_bytes),
            outbuf_high_watermark=2**20,
            ident="nextword",
        )

    def run(self) -> None:
        server = self._server
        while self._stop_at == math.inf or (_is_busy(server) and time.monotonic() < self._stop_at):
            server.accepting = self._stop_at == math.inf
            wasyncore.loop(timeout=0.1, map=self._channels, count=1)
            _drop_stalled_clients(server, self._client_timeout)
        for channel in list(server.active_channels.values()):
            channel.handle_close()
        server.task_dispatcher.shutdown(timeout=0.5)
        server.close()

    def stop(self, seconds: float) -> None:
        """Make `run` return, once the requests under way have ended or this long has passed."""
        self._stop_at = min(self._stop_at, time.monotonic() + seconds)

    def run_until_signal(self, graceful_timeout: float) -> None:
        signals = [signal.SIGTERM]
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signals.append(signal.SIGHUP)  # unless under nohup
        for number in signals:
            signal.signal(number, lambda *_: self.stop(graceful_timeout))
        signal.signal(signal.SIGINT, lambda *_: self.stop(0))
        self.run()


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
