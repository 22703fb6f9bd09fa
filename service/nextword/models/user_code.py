"""Running a user's own Python: an exception is reported with its line, and a hang is ended."""

import ctypes
import math
import os
import site
import sys
import sysconfig
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from nextword.background import current_task, native, native_lock
from nextword.errors import HangUpError, NextwordError

MAX_CALL_SECONDS = 30.0
MAX_RUNNING = 4  # threads share one interpreter, so more would only slow the other models
SHOWN_TOKENS = 12
MAX_MESSAGE_LENGTH = 300
LIBRARIES = (Path(__file__).parent.parent, sysconfig.get_path("stdlib"), *site.getsitepackages())
NOT_THE_USERS = ("<frozen", *(f"{folder}{os.sep}" for folder in LIBRARIES))

prints_to_stderr = ContextVar("prints_to_stderr", default=False)  # on the command line
_folders: list[str] = []  # of models, as added to the end of sys.path
_helpers: set[str] = set()  # the modules that the last model imported from its folder
_thread_id = native("_thread", "get_ident")
_interrupting = native_lock()


class Interrupted(BaseException):
    """Raised inside code that is taking too long. `except Exception` does not catch it."""


def model_error(message: str, code: str = "invalid_model") -> NextwordError:
    return NextwordError(message, code=code, param="model")


def show_call(name: str, context: Sequence[object]) -> str:
    """As in "predict(['<s>', 'tea'])"."""
    shown = [repr(each)[:60] for each in context[-SHOWN_TOKENS:]]
    return f"{name}([{', '.join(['...'] * (len(context) > SHOWN_TOKENS) + shown)}])"


def call(
    function: Callable[[Any], Any], argument: Any, name: str, context: Sequence[object]
) -> Any:
    return _watched(lambda: function(argument), lambda: show_call(name, context), MAX_CALL_SECONDS)


def run_file(path: Path) -> dict[str, Any]:
    """Run a Python file as a module, and give its names. It may import the files beside it."""
    module = ModuleType(f"nextword_model_{path.stem}")
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module  # dataclasses look for it there

    def run() -> None:
        # Not `import`, whose cached bytecode can miss a change made within the same second.
        exec(compile(path.read_bytes(), str(module.__file__), "exec"), vars(module))

    with _importing_from(path.absolute().parent):
        _watched(run, lambda: "Loading it", math.inf)
    return vars(module)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Python keeps one module for each name, so forget the last model's helpers first.

    Otherwise a second model would get the first one's, and a reload the old ones.
    """
    while _helpers:
        sys.modules.pop(_helpers.pop(), None)
    others = [each for each in sys.path if each not in _folders]
    _folders[:] = [each for each in dict.fromkeys([str(folder), *_folders]) if each not in others]
    sys.path[:] = others + _folders
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in set(sys.modules) - before:
            package = folder / name.partition(".")[0]
            file = getattr(sys.modules.get(name), "__file__", None)
            # A folder with no __init__.py is a module with no file.
            is_own = (
                Path(file.removesuffix(".py")).is_relative_to(package) if file else package.is_dir()
            )
            if is_own and package.name not in before:
                _helpers.add(name)


def _watched(job: Callable[[], Any], describe: Callable[[], str], seconds: float) -> Any:
    task, thread, deadline = current_task.get(), _thread_id(), time.monotonic() + seconds

    def watchdog() -> None:
        """Runs on the thread that is waiting for this one."""
        try:
            task.check_cancelled()
            if time.monotonic() > deadline:
                frames = traceback.extract_stack(sys._current_frames().get(thread))
                message = f"{describe()} was stopped after {seconds:g} seconds{_line(frames)}"
                raise model_error(message, "model_timeout")
        except (HangUpError, NextwordError):
            with _interrupting:
                if task.watchdog is watchdog:  # or else the call has just returned
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Interrupted)
                    )
            raise

    task.check_cancelled()
    outer, task.watchdog = task.watchdog, watchdog  # one function may call another's model
    try:
        with redirect_stdout(sys.stderr) if prints_to_stderr.get() else nullcontext():
            return job()
    except HangUpError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        problem = str(error)
        if isinstance(error, SyntaxError) and error.filename:
            frames.append(traceback.FrameSummary(error.filename, error.lineno, ""))
            problem = error.msg
        problem = f"{type(error).__name__}: {problem[:MAX_MESSAGE_LENGTH]}".rstrip(":. ")
        raise model_error(f"{describe()} raised {problem}{_line(frames)}", "model_error") from error
    finally:
        with _interrupting:
            task.watchdog = outer


def _line(frames: traceback.StackSummary) -> str:
    """The end of a message: the innermost line that is the user's, and not a library's."""
    for frame in reversed(frames):
        if not frame.filename.startswith(NOT_THE_USERS) and not frame.filename.endswith(".pyx"):
            source = f": {frame.line[:MAX_MESSAGE_LENGTH]}" if frame.line else "."
            return f", at line {frame.lineno} of {Path(frame.filename).name}{source}"
    return "."
