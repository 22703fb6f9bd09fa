"""gunicorn with gevent workers, on which a sleeping stream costs no thread."""

import resource
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

import gevent
from gunicorn.app.base import BaseApplication
from gunicorn.workers.ggevent import GeventWorker

MAX_CONNECTIONS = 10_000
MAX_JOINED_BYTES = 2**20
# Longer than clients and nginx keep an idle connection, so they never reuse one as it closes.
KEEP_ALIVE_SECONDS = 75
IDLE_GRACE_SECONDS = 1.2  # gunicorn goes on accepting for up to a second


class HeadersWithBody:
    """A socket that holds a reply's headers until its body starts, so that one write sends both.

    This and the worker's plain settings make an empty route a sixth quicker, and change no reply.
    """

    def __init__(self, client: socket.socket) -> None:
        self._client = client
        self._headers: bytes | None = None

    def sendall(self, data: bytes) -> None:
        if self._headers is None:
            self._headers = data
        elif len(data) > MAX_JOINED_BYTES:  # joining would copy it
            self.flush()
            self._client.sendall(data)
        else:
            data, self._headers = self._headers + data, b""
            sent = self._client.send(data)  # nearly always all of it, and quicker than sendall
            if sent < len(data):
                self._client.sendall(memoryview(data)[sent:])

    def flush(self) -> None:
        if self._headers:
            self.sendall(b"")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)


class Worker(GeventWorker):  # type: ignore[misc]
    """gunicorn's worker, but a stalled client is dropped, and an idle one does not delay a stop."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._is_quitting = False
        self._idle: set[socket.socket] = set()

    def patch(self) -> None:
        """`serve` has set up gevent already. gunicorn would do it again, with `subprocess` too."""
        self.sockets: list[Any] = [socket.socket(fileno=s.sock.detach()) for s in self.sockets]

    def init_process(self) -> None:
        # gunicorn looks up many settings for each request, through a slow `__getattr__`.
        # None changes in a worker, so they can be plain attributes.
        self.cfg.__dict__.update({name: each.get() for name, each in self.cfg.settings.items()})
        super().init_process()

    def handle_request(
        self, name: object, request: object, client: socket.socket, addr: object
    ) -> None:
        self._idle.discard(client)
        client.settimeout(self.app.client_timeout)
        buffered = HeadersWithBody(client)
        try:
            try:
                super().handle_request(name, request, buffered, addr)
            finally:
                buffered.flush()
        except TimeoutError:
            raise StopIteration from None  # gunicorn's word for "close this connection"
        if not self.alive:
            raise StopIteration
        client.settimeout(None)
        self._idle.add(client)

    def handle(self, listener: object, client: socket.socket, addr: object) -> None:
        self._idle.add(client)
        try:
            super().handle(listener, client, addr)
        finally:
            self._idle.discard(client)

    def handle_exit(self, *args: Any) -> None:
        super().handle_exit(*args)
        # Wait a moment, so that a request that is just arriving is still answered.
        gevent.spawn_later(IDLE_GRACE_SECONDS, self._close_idle)

    def _close_idle(self) -> None:
        for client in list(self._idle):
            # Shutting down the original would make gevent log an error for its pending read.
            with suppress(OSError), client.dup() as duplicate:
                duplicate.shutdown(socket.SHUT_RD)

    def handle_quit(self, *args: Any) -> None:
        # Ctrl-C comes twice, from the terminal and from the parent. The second would interrupt.
        if not self._is_quitting:
            self._is_quitting = True
            super().handle_quit(*args)


class Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: WSGIApplication, settings: dict[str, object], timeout: float) -> None:
        self._app = app
        self._settings = settings
        self.client_timeout = timeout
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        return self._app


def serve(
    app: WSGIApplication,
    listener: socket.socket,
    options: dict[str, Any],
    forget_worker: Callable[[int], None],
) -> None:
    _allow_many_connections()
    # End the threads that loaded the models. If one has looked up a host, gevent gave it threads
    # of its own, and a forked worker would wait for those for ever.
    gevent.get_hub().threadpool.kill()
    settings = {
        "bind": f"fd://{listener.detach()}",
        "workers": options["workers"],
        "worker_class": Worker,
        "worker_connections": MAX_CONNECTIONS,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": options["graceful_timeout"],
        "child_exit": lambda _, worker: forget_worker(worker.pid),
        "control_socket_disable": True,  # two servers would share it
        # No header may change the path or the scheme, so no caller's address needs checking.
        "forwarder_headers": "",
        "secure_scheme_headers": {},
        "forwarded_allow_ips": "*",
        "sendfile": False,  # it would overtake the headers that are being held
        "loglevel": "warning",
    }
    Application(app, settings, options["client_timeout"]).run()


def _allow_many_connections() -> None:
    """Each connection is an open file, and a shell often allows only 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MAX_CONNECTIONS + 200
    with suppress(ValueError, OSError):
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
