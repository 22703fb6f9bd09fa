"""Calling a student's function, which may crash, never end, or return anything at all."""

import copy
import math
import reprlib
import sys
import traceback
from itertools import count
from numbers import Real

MAX_LINES = 1_000_000  # of your code, in one call


class MismatchError(Exception):
    """The first place where an answer is not the server's, and the likely mistake if one fits."""

    def __init__(self, difference, mistake=None):
        super().__init__(f"{difference}\nLikely mistake: {mistake}" if mistake else difference)


class EndlessLoopError(BaseException):
    """Not an Exception, so that an `except Exception` inside the loop lets it through."""


def call(function, case, *arguments, mistake=lambda error: None, max_lines=MAX_LINES):
    """Call your function on a copy of its arguments, and report a crash or an endless loop.

    `mistake` is given the exception, and may name its likely cause.
    """
    lines = count()

    def watch(frame, event, argument):
        if next(lines) > max_lines:
            raise EndlessLoopError
        return watch

    arguments, debugger = copy.deepcopy(arguments), sys.gettrace()
    sys.settrace(watch)
    try:
        return function(*arguments)
    except NotImplementedError:
        raise
    except EndlessLoopError:
        raise MismatchError(f"On {case}, your code does not come to an end.") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame.lineno for frame in frames if frame.filename == frames[0].filename]
        place = f"line {own[-1]}" if own else "the call"
        raise MismatchError(f"On {case}, {place} raises {error!r}.", mistake(error)) from None
    finally:
        sys.settrace(debugger)


def is_list_of(value, kind):
    return isinstance(value, (list, tuple, set)) and all(isinstance(item, kind) for item in value)


def is_number(value):
    return isinstance(value, Real)


def is_close(yours, theirs, tolerance=1e-9):
    return is_number(yours) and math.isclose(yours, theirs, rel_tol=tolerance, abs_tol=tolerance)


def brief(value):
    shortener = reprlib.Repr()
    shortener.maxlist, shortener.maxstring = 10, 60
    return shortener.repr(value.tolist() if hasattr(value, "tolist") else value)
