"""The counts, the queue and the rate limits that all workers of one server share.

They live in a scratch SQLite file: each statement is atomic across processes, and a worker
that is killed cannot leave it locked. If the file is cleaned away, they all move to a new one.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER);
    CREATE TABLE IF NOT EXISTS tickets (id INTEGER PRIMARY KEY AUTOINCREMENT, worker INTEGER);
    CREATE TABLE IF NOT EXISTS buckets (name TEXT PRIMARY KEY, full_at REAL);
"""


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None  # of the file that the connection has open
        self._connect().close()

    def count(self, name: str) -> int:
        """How many times this name has been counted before."""
        sql = """INSERT INTO counters VALUES (?, 0)
                 ON CONFLICT (name) DO UPDATE SET value = value + 1 RETURNING value"""
        return self._run(sql, name)[0]

    def peek(self, name: str) -> int:
        """What `count` would give."""
        return sum(self._run("SELECT value + 1 FROM counters WHERE name = ?", name))

    @contextmanager
    def buckets(self) -> Iterator[dict[str, float]]:
        """The seconds until each bucket is full, to read and change in one transaction."""
        with self._lock, self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE")
            now = time.time()
            rows = connection.execute("SELECT name, max(full_at - ?, 0) FROM buckets", (now,))
            yield (seconds := dict(rows))
            changed = [(name, now + left) for name, left in seconds.items()]
            connection.executemany("REPLACE INTO buckets VALUES (?, ?)", changed)

    def reset(self) -> None:
        self._run("DELETE FROM buckets")
        self._run("DELETE FROM counters")
        self._run("DELETE FROM tickets")

    def take_ticket(self, capacity: int) -> int | None:
        """A place in line, unless `capacity` requests are running or waiting already."""
        sql = """INSERT INTO tickets (worker) SELECT ?
                 WHERE (SELECT count(*) FROM tickets) < ? RETURNING id"""
        return next(iter(self._run(sql, os.getpid(), capacity)), None)

    def ahead_of(self, ticket: int) -> int:
        return self._run("SELECT count(*) FROM tickets WHERE id < ?", ticket)[0]

    def return_ticket(self, ticket: int) -> None:
        self._run("DELETE FROM tickets WHERE id = ?", ticket)

    def forget_worker(self, pid: int) -> None:
        """Free the places of a worker that has died."""
        # The parent process calls this. It must keep no connection: they do not survive a fork.
        connection = self._connect()
        connection.execute("DELETE FROM tickets WHERE worker = ?", (pid,))
        connection.close()

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(0o700, exist_ok=True)  # in case it has been cleaned away
        connection = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
        connection.executescript(TABLES)
        # Tickets are numbered from the time, so that a new file repeats none that is still held.
        sql = """INSERT INTO sqlite_sequence SELECT 'tickets', ?
                 WHERE NOT EXISTS (SELECT * FROM sqlite_sequence)"""
        connection.execute(sql, (time.time_ns(),))
        return connection

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None or self._inode != self._current_inode():
            if self._connection:
                self._connection.close()
            self._connection = self._connect()
            self._inode = self._current_inode()
        return self._connection

    def _current_inode(self) -> int | None:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return None

    def _run(self, sql: str, *values: object) -> list[int]:
        with self._lock:
            return [row[0] for row in self._connected().execute(sql, values)]
