"""The reasons to turn a schema down. Each names a keyword and its place in the schema."""

from nextword.errors import quote


class BuildError(Exception):
    """With no keyword, the schema as a whole is at fault."""

    code: str

    def __init__(self, keyword: str, location: str, reason: str) -> None:
        # A location is made of the caller's property names, which may hold lone surrogates.
        location = location.encode(errors="replace").decode()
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
