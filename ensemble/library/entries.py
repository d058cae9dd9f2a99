"""From labelled files and review files to a library's precedents, and the entries to search among."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ensemble.precedents.store import Precedent
from ensemble.reviews.judged import read_review
from rysann.documents import Document
from rysann.files import PathLike
from rysann.formats.folders import input_files
from rysann.formats.inputs import documents_in
from rysann.formats.reading import Options
from rysann.identity import Identity, identity

_SQLITE = b"SQLite format 3\0"


def read_precedents(paths: Sequence[PathLike], options: Mapping[str, Any]) -> Iterator[Precedent]:
    """Each path has a turn, and a folder's review files have the next one, since they amend its forms.

    An id that an earlier source has too gets its own source's name before it.
    """
    reading = replace(Options.of(options), expects_answers=False)
    taken: set[str] = set()
    for number, path in enumerate(paths):
        named = [
            file for file in files_of(path) if file == Path(path) or file.name.endswith(".review.sqlite")
        ]
        reviews = list(filter(_is_review, named))
        sources = [(file, _reviewed(file), 2 * number + 1) for file in reviews]
        if not reviews or (os.path.isdir(path) and any(input_files(path, quiet=True))):
            sources.insert(0, (Path(path), list(map(Precedent, documents_in(path, reading))), 2 * number))
        for source, precedents, turn in sources:
            for precedent in precedents:
                item = precedent.item
                renamed = replace(item, id=f"{source.name}:{item.id}") if item.id in taken else item
                yield precedent._replace(item=renamed, turn=turn, file=source.name)
            taken.update(precedent.item.id for precedent in precedents)


def files_of(path: PathLike) -> list[Path]:
    """The file itself, or those of a folder that are not hidden."""
    given = Path(path)
    return [
        file
        for file in (sorted(given.rglob("*")) if given.is_dir() else [given])
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(given).parts)
    ]


def distinct_entries(precedents: Sequence[Precedent]) -> tuple[list[Document], list[int]]:
    """One entry for each item and set of codes, and the number of each precedent's entry."""
    kept: dict[object, tuple[int, Precedent]] = {}
    numbers = []
    for precedent in precedents:
        same = (identity(precedent.item), precedent.item.concepts)
        number, first = kept.get(same, (len(kept), precedent))
        kept[same] = number, precedent if precedent.turn > first.turn else first
        numbers.append(number)
    return [precedent.item for _, precedent in kept.values()], numbers


def disputed(precedents: Sequence[Precedent]) -> list[int]:
    """The first precedent of each item that people have coded in more than one way."""
    alike: dict[Identity, list[int]] = defaultdict(list)
    for number, precedent in enumerate(precedents):
        alike[identity(precedent.item)].append(number)
    return [numbers[0] for numbers in alike.values() if _disagree([precedents[at] for at in numbers])]


def _disagree(precedents: Sequence[Precedent]) -> bool:
    accepted = {id for precedent in precedents for id in precedent.item.concepts or ()}
    codings = {precedent.item.concepts for precedent in precedents if precedent.whole}
    return len(codings) > 1 or any(accepted & precedent.rejected for precedent in precedents)


def _is_review(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _reviewed(path: PathLike) -> list[Precedent]:
    precedents = []
    for each in read_review(path):
        whole = each.whole or (each.came_coded and bool(each.confirmed))
        concepts = each.confirmed if whole or each.confirmed else None
        item = replace(each.item, concepts=concepts)
        precedents.append(Precedent(item, each.rejected, whole, reviewer=each.reviewer))
    return precedents
