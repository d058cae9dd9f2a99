"""Reading vocabulary sources, each recognised from its content."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from rysann.errors import InputError
from rysann.files import PathLike
from rysann.vocabulary.selection import select
from rysann.vocabulary.sources.archives import SourceFile, unpack
from rysann.vocabulary.sources.draft import Draft, assemble
from rysann.vocabulary.sources.mesh import is_mesh, read_mesh
from rysann.vocabulary.sources.metathesaurus import read_metathesaurus
from rysann.vocabulary.sources.ncit import is_cui_map, is_ncit, read_cui_map, read_ncit
from rysann.vocabulary.sources.obo import is_obo, read_obo
from rysann.vocabulary.sources.rrf import names_table_in, table_of
from rysann.vocabulary.sources.table import read_vocabulary_table
from rysann.vocabulary.terminology import Terminology

__all__ = ["read_terminology"]

log = logging.getLogger("rysann")

_FORMATS = "UMLS, MedGen, OBO, the NCIt flat file, MeSH XML, MEDIC and tables of ids and names"
_SUFFIXES = (".obo", ".xml", ".tsv", ".csv", ".txt", ".xlsx", ".rrf", "")
_NOTES = ("readme", "licen", "source", "notice", "change")

# A table's name, and its parts.
Release = dict[str, list[SourceFile]]


def read_terminology(
    sources: Sequence[PathLike],
    *,
    roots: Sequence[str] = (),
    types: Sequence[str] = (),
    sabs: Sequence[str] = (),
    language: str = "ENG",
) -> Terminology:
    """Read files, folders and archives as one terminology. Where they disagree, the earlier source wins.

    `roots` keeps those concepts and their descendants, and `types` the concepts with any of those types.
    `sabs` and `language` choose among the names of UMLS.
    """
    with ExitStack() as archives:
        found = _find(sources, archives)
        if not any(isinstance(each, dict) for each in found):
            if sabs:
                raise InputError("only UMLS and MedGen can be filtered by source")
            if language.upper() != "ENG":
                log.warning("Only UMLS can be filtered by language; all names are kept")
        drafts = [_read(each, sabs, language) for each in found]
        if all(draft.names.is_empty() for draft in drafts):
            raise InputError("a map of codes to CUIs has no concepts; give NCIt's own file too", sources[0])
        type_names = {code: name for draft in drafts for code, name in draft.type_names.items()}
        terminology, in_use = assemble(drafts)
    return select(terminology, in_use, roots, types, type_names)


def _find(sources: Sequence[PathLike], archives: ExitStack) -> list[SourceFile | Release]:
    """RRF files of one folder or archive, or all given singly, are one release."""
    if not sources:
        raise InputError("no vocabulary source was given")
    found: list[SourceFile | Release] = []
    releases: dict[tuple[Path | None, bool], Release] = {}
    for source in dict.fromkeys(map(Path, sources)):
        files = unpack(source, archives)
        if not any(map(table_of, files)):
            files = _vocabularies_among(files, source)
        else:
            files = [file for file in files if table_of(file)]
        for file in files:
            table = table_of(file) or names_table_in(_head(file))
            if table is None:
                found.append(file)
                continue
            # One release may come as several .nlm archives.
            is_loose = file.is_named or source.suffix.lower() == ".nlm"
            key = (None if is_loose else source, table.startswith("MR"))
            if key not in releases:
                found.append(releases.setdefault(key, {}))
            _add_part(releases[key].setdefault(table, []), file)
    return found


def _vocabularies_among(files: list[SourceFile], source: Path) -> list[SourceFile]:
    chosen = []
    for file in files:
        is_likely = file.suffix in _SUFFIXES and not file.stem.lower().startswith(_NOTES)
        if file.is_named or is_likely or (file.suffix == ".dat" and is_cui_map(_head(file))):
            chosen.append(file)
        else:
            log.info("%s is passed over", file.path)
    if not chosen:
        raise InputError(f"it holds no vocabulary; rysann reads {_FORMATS}", source)
    return chosen


def _add_part(parts: list[SourceFile], file: SourceFile) -> None:
    for other in parts:
        if other.suffix == file.suffix or ".rrf" in (other.suffix, file.suffix):
            raise InputError(
                f"{other.path} holds the same table; give the folder of just one release", file.path
            )
    parts.append(file)
    parts.sort(key=lambda part: part.suffix)


def _head(file: SourceFile) -> str:
    is_workbook = file.magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    return "" if is_workbook else file.head.replace("\r", "\n")


def _read(found: SourceFile | Release, sabs: Sequence[str], language: str) -> Draft:
    if isinstance(found, dict):
        file = next(iter(found.values()))[0]
        draft = read_metathesaurus(found, not next(iter(found)).startswith("MR"), sabs, language)
    elif is_cui_map(_head(found)):
        return read_cui_map(found)
    else:
        file, draft = found, _read_file(found)
    if draft.names.is_empty():
        raise InputError("it holds no concept with a name in use", file.path)
    return draft


def _read_file(file: SourceFile) -> Draft:
    head = _head(file)
    if is_mesh(head):
        return read_mesh(file)
    if is_obo(head):
        return read_obo(file)
    if is_ncit(head):
        return read_ncit(file)
    if head.lstrip().startswith(("<", "{", "@prefix", "Prefix(")):
        raise InputError(f"not a vocabulary that rysann reads, which are {_FORMATS}", file.path)
    return read_vocabulary_table(file, head)
