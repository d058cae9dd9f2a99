"""Results, written in the format that the file's extension names."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rysann.documents import Annotation, Document
from rysann.files import PathLike, replacing
from rysann.formats import annotations


def write_annotations(
    path: PathLike | None, results: Iterable[tuple[Document, Sequence[Annotation]]], **options: Any
) -> None:
    if path is None:
        annotations.write(sys.stdout, results)
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        annotations.write(out, results)
