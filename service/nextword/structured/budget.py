"""The limits that let any schema be answered in about a second, and the errors if it is not."""

from collections.abc import Callable
from contextvars import ContextVar
from time import thread_time
from typing import Self

from nextword.errors import quote

MAX_SCHEMA_CHARACTERS = 250_000
MAX_SCHEMA_DEPTH = 64
MAX_SUBSCHEMAS = 5_000
MAX_PATTERN_CHARACTERS = 2_000
MAX_UNROLLED_PATTERN = 10_000

MAX_VALUE_DEPTH = 32
MAX_MEMBERS = 2_000  # of one array or object
MAX_VALUE_CHARACTERS = 200_000

MAX_STEPS = 60_000
MAX_CHECK_DEPTH = 110
MAX_SECONDS = 1.0
MAX_MATCH_SECONDS = 0.1

# jsonschema has no way to hand an argument to a keyword's function, so the budget is kept here.
# Each thread and each greenlet sees its own.
current_budget: ContextVar["Budget"] = ContextVar("current_budget")


class BuildError(Exception):
    """Names a keyword and its place. With no keyword, it is about the whole schema."""

    code: str

    def __init__(self, keyword: str, location: str, reason: str) -> None:
        subject = f"In the schema, {quote(keyword)} at {location}" if keyword else "The schema"
        super().__init__(f"{subject} {reason}.")


class InvalidError(BuildError):
    """This is not a JSON Schema."""

    code = "invalid_schema"


class UnsupportedError(BuildError):
    """The schema may be sound, but it uses something that we do not follow."""

    code = "unsupported_schema"


class TooComplexError(BuildError):
    """A limit on size or work is used up, so nothing more is tried."""

    code = "schema_too_complex"


class UnsatisfiableError(BuildError):
    """No value was found this way. The builder catches this and tries another way if it can."""

    code = "unsatisfiable_schema"


class Budget:
    """What one call has used so far.

    Steps are counted, so that every machine refuses the same schemas. The time limit is for steps
    that turn out slow. It can end a call, but never changes a value.
    """

    def __init__(self) -> None:
        self.steps = 0
        self.characters = 0
        self.check_depth = 0
        self._deadline = thread_time() + MAX_SECONDS

    def __enter__(self) -> Self:
        self._token = current_budget.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        current_budget.reset(self._token)

    def spend(self, keyword: str, location: str, steps: int = 1) -> None:
        self.steps += steps
        self.check_time(keyword, location)

    def check_time(self, keyword: str, location: str) -> None:
        """For work that may be cached, where counting steps would make answers vary."""
        if self.steps > MAX_STEPS or thread_time() > self._deadline:
            raise TooComplexError(keyword, location, "takes more work than one request may use")

    def add_text(self, keyword: str, location: str, characters: int) -> None:
        self.characters += characters
        if self.characters > MAX_VALUE_CHARACTERS:
            reason = f"takes the value past {MAX_VALUE_CHARACTERS:,} characters"
            raise TooComplexError(keyword, location, reason)

    def untimed_model(self, sentence: Callable[[], str]) -> Callable[[], str]:
        """Wrap `sentence`, so that the model's time does not count towards the limit."""

        def untimed() -> str:
            started = thread_time()
            text = sentence()
            self._deadline += thread_time() - started
            return text

        return untimed
