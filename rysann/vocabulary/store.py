"""Where an index's arrays live: the store interface, and the embedded store, which is one mapped file."""

import json
import mmap
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rysann.errors import InputError, check_version
from rysann.files import PathLike, replacing

INDEX_FORMAT = 1
MAGIC = b"rysann index\r\n\x1a\n"
_ALIGNMENT = 64


class Store(Protocol):
    """Named one-dimensional arrays. A store can be sent to a worker, which opens it anew."""

    @property
    def header(self) -> Mapping[str, Any]:
        """`format`, facts about the vocabulary, and `arrays`: each name's `dtype` and `length`."""

    def read(self, name: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The named array at full length, read-only. Only the ranges starts[i]:ends[i] need be filled in."""


class EmbeddedStore:
    """The magic line, the arrays, a JSON header, and the header's offset in the last eight bytes."""

    def __init__(self, path: PathLike):
        self.path = Path(path).resolve()
        try:
            with self.path.open("rb") as file:
                if file.read(len(MAGIC)) != MAGIC:
                    raise InputError("not a rysann index", path)
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            (offset,) = struct.unpack("<Q", mapped[-8:])
            self.header: dict[str, Any] = json.loads(mapped[offset:-8])
            check_version(self.header.get("format"), INDEX_FORMAT, "index", path)
            self._arrays = {
                name: np.frombuffer(mapped, np.dtype(array["dtype"]), array["length"], array["offset"])
                for name, array in self.header["arrays"].items()
            }
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}", path) from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError("this index is damaged or cut short; build it again", path) from error

    def read(self, name: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return self._arrays[name]

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return EmbeddedStore, (self.path,)


def write_index(path: PathLike, arrays: Iterable[tuple[str, np.ndarray]], facts: Mapping[str, Any]) -> None:
    """Write arrays one at a time, so that a build holds few of them. `facts` is read after the last."""
    layout = {}
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(MAGIC)
        for name, array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            layout[name] = {"dtype": array.dtype.str, "length": array.size, "offset": file.tell()}
            file.write(np.ascontiguousarray(array).reshape(-1).data)
        offset = file.tell()
        file.write(json.dumps({"format": INDEX_FORMAT, **facts, "arrays": layout}).encode())
        file.write(struct.pack("<Q", offset))
