"""Reading text, and writing a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from rysann.errors import InputError

PathLike = str | os.PathLike[str]
OTHER_ENCODING = "save it as UTF-8, or give the encoding of documents with --encoding"


def decode(data: bytes, path: PathLike) -> str:
    return decode_as(data, path)[0]


def decode_as(data: bytes, path: PathLike, encoding: str | None = None) -> tuple[str, str]:
    """Text with its line endings as they are, since offsets count them, and the encoding that gave it."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except UnicodeError as error:
            raise InputError(f"not text in {encoding}; check --encoding", path) from error
    # Not `.best()`: it ranks by how natural the text looks, and takes UTF-8 with Greek letters for cp1252.
    matches = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    if not matches:
        raise InputError(f"not text in UTF-8, UTF-16 or Windows-1252; {OTHER_ENCODING}", path)
    best = max(matches, key=lambda match: (match.bom, "utf_8" in match.could_be_from_charset))
    return str(best), "utf_8" if "utf_8" in best.could_be_from_charset else best.encoding


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from error


def read_text(path: PathLike) -> str:
    return decode(read_bytes(path), path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block ends well."""
    target = Path(path)
    if target.is_dir():
        raise InputError("cannot write it: it is a folder", path)
    scratch = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from error
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
