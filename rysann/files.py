"""Reading text, and writing a file whole or not at all."""

import os
import re
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import charset_normalizer

from rysann.errors import InputError

PathLike = str | os.PathLike[str]
OTHER_ENCODING = "save it as UTF-8, or give the encoding of documents with --encoding"
_LOCK = ".rysann-lock"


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
    """Yield a scratch path that replaces `path` if the block ends well. Links and permissions are kept."""
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise InputError(
            f"cannot write it: it is {'a folder' if target.is_dir() else 'not a plain file'}", path
        )
    with _workspace(target, path) as folder:
        scratch = folder / Path(path).name
        scratch.touch()
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        _inherit_access(scratch, target)
        scratch.replace(target)


@contextmanager
def replacing_folder(path: PathLike) -> Iterator[Path]:
    """As `replacing`, for a whole folder. The caller checks that the old one may go."""
    target = Path(os.path.realpath(path))
    try:
        with _workspace(target, path) as folder:
            (new := folder / "new").mkdir()
            yield new
            _inherit_access(new, target)
            if target.exists():
                target.rename(folder / "old")
            new.rename(target)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from error


def _inherit_access(new: Path, old: Path) -> None:
    # Only root can give a file away, and some file systems have no permissions.
    with suppress(OSError):
        was = old.stat()
        if sys.platform != "win32":
            for owner in (-1, was.st_uid):
                with suppress(PermissionError):
                    os.chown(new, owner, was.st_gid)
        new.chmod(stat.S_IMODE(was.st_mode))


@contextmanager
def _workspace(target: Path, path: PathLike) -> Iterator[Path]:
    """A private folder beside the target. It is locked while in use, so that a killed run's can be told."""
    name = target.name[-50:]
    folder = target.with_name(f".rysann-{uuid.uuid4().hex[:8]}.{name}")
    try:
        # On Windows, a private folder would pass its permissions on to the result.
        folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from error
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            with suppress(OSError):  # Where files cannot be locked, nothing is ever cleared.
                _take(lock)
                lock.write(b"taken")
            _clear_abandoned(folder, name)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_abandoned(own: Path, name: str) -> None:
    alike = re.compile(rf"\.rysann-[0-9a-f]{{8}}\.{re.escape(name)}")
    with suppress(OSError):
        for other in map(own.with_name, filter(alike.fullmatch, os.listdir(own.parent))):
            with suppress(OSError):
                # An empty lock file is one that its maker is about to take.
                if other != own and (other / _LOCK).stat().st_size:
                    with (other / _LOCK).open("rb+") as lock:
                        _take(lock)
                    shutil.rmtree(other)


def _take(lock: IO[bytes]) -> None:
    """Lock a file until it is closed or the process dies. It raises OSError if another holds it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
