"""Continuous batching: all the work that is waiting shares each pass over the weights.

A pass for six tokens takes little longer than a pass for one, as both read the weights once. There
is no engine thread. A request that needs a result runs a pass for everyone, or sleeps while another
request does. Jobs join and leave between passes.
"""

import threading
from abc import ABC, abstractmethod
from weakref import WeakValueDictionary

from nextword.background import check_cancelled, native_lock
from nextword.models.transformer.attention import Batch, Segment
from nextword.models.transformer.linear import Array
from nextword.models.transformer.network import Network

# The prompt tokens in one pass. It takes fewer while a reply is being written, to keep that moving.
MAX_PREFILL, MAX_PREFILL_BESIDE_DECODE = 192, 32
PATIENCE_SECONDS = 0.003  # how long a pass waits for one more run to draw its token


class Job(ABC):
    """Tokens for the network to read."""

    hidden: list[Array]  # the hidden state of each token that it has read
    logits: Array | None = None  # for the token after the last, if it is writing
    is_writing = False

    @abstractmethod
    def remaining(self) -> int:
        """How many tokens it has yet to read."""

    @abstractmethod
    def schedule(self, budget: int, claimed: set[bytes]) -> list[Segment]:
        """Up to `budget` tokens for this pass. Other jobs will read the `claimed` blocks in it."""

    def advance(self, hidden: Array) -> None:
        """Take the hidden states of the tokens that were scheduled."""
        self.hidden.extend(hidden.copy())


class Batcher:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._lock = native_lock()
        # These hold their jobs weakly, so the job of a run that has ended just disappears.
        self._waiting = WeakValueDictionary[int, Job]()
        self._drawing = WeakValueDictionary[int, Job]()  # got logits from the last pass
        self._alarms: list[threading.Lock] = []  # of the threads that await the pass under way
        self._arrival = native_lock()  # released when a job is added

    def add(self, job: Job) -> None:
        """Let a job join the next pass, whoever runs it."""
        with self._lock:
            if job.remaining():
                self._waiting[id(job)] = job
                self._drawing.pop(id(job), None)
            if self._arrival.locked():
                self._arrival.release()

    def finish(self, job: Job) -> None:
        """Return once all of a job's tokens have been read."""
        self.add(job)
        try:
            while job.remaining():
                check_cancelled()
                self._run_or_await_pass(job)
        except BaseException:
            with self._lock:
                self._waiting.pop(id(job), None)
            raise

    def _run_or_await_pass(self, job: Job) -> None:
        alarm = native_lock()
        alarm.acquire()
        with self._lock:
            if not job.remaining():
                return
            another_is_running = bool(self._alarms)
            self._alarms.append(alarm)
        if another_is_running:
            alarm.acquire()  # sleeps until that pass is over
            return
        try:
            self._run_pass(self._gather())
        finally:
            with self._lock:
                while self._alarms:
                    self._alarms.pop().release()

    def _gather(self) -> list[Job]:
        """Runs that were in the last pass will be back in a moment, and are worth waiting for."""
        while self._drawing and self._arrival.acquire(timeout=PATIENCE_SECONDS):
            pass
        with self._lock:
            self._drawing.clear()
            return list(self._waiting.values())

    def _run_pass(self, jobs: list[Job]) -> None:
        decoding = [job for job in jobs if job.remaining() == 1]
        prefilling = [job for job in jobs if job.remaining() > 1]
        budget = len(decoding) + (MAX_PREFILL_BESIDE_DECODE if decoding else MAX_PREFILL)
        segments: list[Segment] = []
        claimed: set[bytes] = set()
        shares: list[tuple[Job, slice]] = []  # each job's rows
        used = 0
        for job in decoding + prefilling:
            if used < budget and (own := job.schedule(budget - used, claimed)):
                segments += own
                start, used = used, used + sum(len(each.ids) for each in own)
                shares.append((job, slice(start, used)))

        hidden = self._network.forward(Batch(segments))
        writers = [(job, rows.stop - 1) for job, rows in shares if job.is_writing]
        if writers:
            logits = self._network.logits(hidden[[last for _, last in writers]])
            for (job, _), own_logits in zip(writers, logits, strict=True):
                job.logits = own_logits.copy()

        with self._lock:
            for job, rows in shares:
                job.advance(hidden[rows])
                if self._waiting.pop(id(job), None) and job.remaining():
                    self._waiting[id(job)] = job  # at the back, so that long prompts take turns
                elif job.is_writing:
                    self._drawing[id(job)] = job
