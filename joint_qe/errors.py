"""The error that users can fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class JointQeError(ValueError):
    """Bad input, options or model files. The message is one line that names the cause and the fix."""


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put a place, such as a file and line, in front of any `JointQeError` raised inside."""
    try:
        yield
    except JointQeError as error:
        raise JointQeError(f"{where}: {error}") from None


def first_line(error: BaseException) -> str:
    """Shorten another library's message to fit ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
