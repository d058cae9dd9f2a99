"""The one exception that means a user's mistake."""

from os import PathLike


class InputError(ValueError):
    """Bad input or settings. The message is one line, and starts with the file and line if they are known."""

    def __init__(self, message: str, path: str | PathLike[str] | None = None, line: int | None = None):
        place = "" if path is None else f"{path}: " if line is None else f"{path}, line {line}: "
        super().__init__(place + message)


def check_version(found: object, newest: int, what: str, path: str | PathLike[str]) -> None:
    """Refuse a stored file whose format this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise InputError(f"not a rysann {what}: it has no format version", path)
    if found > newest:
        raise InputError(
            f"this {what} has format {found}, and this release reads up to {newest}; upgrade rysann", path
        )
