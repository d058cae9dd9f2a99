"""Reading vocabulary sources, each recognised from its content."""

from collections.abc import Sequence
from contextlib import ExitStack

from rysann.errors import InputError
from rysann.files import PathLike
from rysann.vocabulary.selection import select
from rysann.vocabulary.sources.archives import SourceFile, unpack
from rysann.vocabulary.sources.draft import Draft, assemble
from rysann.vocabulary.sources.medic import is_medic, read_medic
from rysann.vocabulary.sources.obo import is_obo, read_obo
from rysann.vocabulary.terminology import Terminology

__all__ = ["read_terminology"]


def read_terminology(
    sources: Sequence[PathLike],
    *,
    roots: Sequence[str] = (),
    types: Sequence[str] = (),
    sabs: Sequence[str] = (),
    language: str = "ENG",
) -> Terminology:
    with ExitStack() as archives:
        drafts = [_read(file) for source in sources for file in unpack(source, archives)]
        terminology = assemble(drafts)
    return select(terminology, roots, types, {})


def _read(file: SourceFile) -> Draft:
    head = file.head().decode("utf-8-sig", "ignore")
    if is_obo(head):
        return read_obo(file)
    if is_medic(head):
        return read_medic(file)
    raise InputError("not a vocabulary that rysann reads", file.path)
