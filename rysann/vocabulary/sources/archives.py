"""The files of a source, whether they lie bare, gzipped, in a folder or in zip archives."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from rysann.errors import InputError
from rysann.files import PathLike

# For formats that are read whole. The largest in use, NCIt as OBO, is a tenth of this.
LARGEST_FILE = 4 << 30
_DEEPEST_ARCHIVE = 3
_ARCHIVE_SUFFIXES = (".zip", ".nlm")


@dataclass(frozen=True)
class SourceFile:
    """`path` runs on through archives. `is_named` says that the user gave this very file."""

    path: Path
    is_named: bool
    raw: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".gz").removesuffix(".GZ")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.path), self.raw() as stream:
            is_gzip = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip else stream

    def head(self, size: int = 1 << 16) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        data = bytearray()
        with self.open() as stream:
            while block := stream.read(1 << 24):
                data += block
                if len(data) > LARGEST_FILE:
                    raise InputError(f"it unpacks to more than {LARGEST_FILE >> 30} GB", self.path)
        return bytes(data)


def unpack(source: PathLike, archives: ExitStack) -> list[SourceFile]:
    """The files in name order. They can be read until `archives` is closed."""
    path = Path(source)
    if not path.is_dir():
        return _expand(SourceFile(path, True, partial(path.open, "rb")), archives, 0)
    visible = (each for each in sorted(path.rglob("*")) if _is_visible(each.relative_to(path).parts))
    files = (SourceFile(each, False, partial(each.open, "rb")) for each in visible if each.is_file())
    return [inner for file in files for inner in _expand(file, archives, 0)]


def _expand(file: SourceFile, archives: ExitStack, depth: int) -> list[SourceFile]:
    if not (file.is_named or file.path.suffix.lower() in _ARCHIVE_SUFFIXES):
        return [file]
    with _reading(file.path):
        stream = archives.enter_context(file.raw())
        if stream.read(4) != b"PK\x03\x04":
            return [file]
        archive = archives.enter_context(zipfile.ZipFile(stream))
    names = sorted(name for name in archive.namelist() if not name.endswith("/"))
    if "[Content_Types].xml" in names or "mimetype" in names:  # a spreadsheet
        return [file]
    if depth == _DEEPEST_ARCHIVE:
        raise InputError(f"archives are nested more than {_DEEPEST_ARCHIVE} deep", file.path)
    names = [name for name in names if _is_visible(PurePosixPath(name).parts)]
    is_named = file.is_named and len(names) == 1
    members = (SourceFile(file.path / name, is_named, partial(archive.open, name)) for name in names)
    return [inner for member in members for inner in _expand(member, archives, depth + 1)]


def _is_visible(parts: tuple[str, ...]) -> bool:
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in parts)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError("this archive is damaged or cut short; download it again", path) from error
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", path) from error
    except RuntimeError as error:  # zipfile's word for encryption and for unknown compression
        raise InputError(f"cannot unpack it: {error}", path) from error
