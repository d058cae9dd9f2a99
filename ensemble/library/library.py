"""A library: its questions and their index, which is built once and cached."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ensemble.library import forms, search
from ensemble.library.calibration import shipped_calibration
from ensemble.library.crosswalk import Similar, compare, similar_rows
from ensemble.library.entries import disputed, distinct_entries, files_of, read_precedents
from ensemble.library.listing import Results, write_similar
from ensemble.library.nearest import entry_arrays, strings
from ensemble.members.registry import LIBRARY
from ensemble.precedents.store import Precedent, PrecedentStore
from ensemble.vectors.encoder import shipped_encoder
from rysann import Annotator
from rysann.arrays import offsets_of
from rysann.caches import cache_path, clear_unused, noting_warnings, repeat_warnings
from rysann.documents import Document, batches
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats.frames import as_documents
from rysann.formats.reading import ColumnNames, counted
from rysann.identity import WORDING, hashed
from rysann.vocabulary.index import encode_strings
from rysann.vocabulary.store import EmbeddedStore, write_index
from rysann.vocabulary.vocabulary import Vocabulary

log = logging.getLogger("rysann")

# Raise this when the same files give another index, so that cached ones are built again.
LIBRARY_FORMAT = 13
MOST_SIMILAR = 100
_PRECEDENT = "precedent."  # begins the names of the arrays of its store
_CHARACTERS_AT_ONCE = 50_000
Source = PathLike | Iterable[PathLike] | Iterable[Document]


class Library:
    """Questions to reuse the codes of: paths of labelled inputs and review files, or else documents.

    The other arguments are those of `read_documents`. Paths are indexed once, and the index is cached.

    Examples:
        >>> library = Library([Document("q1", "Do you have asthma?", concepts=["HP:0002099"])])
        >>> library.similar("1. DO YOU HAVE ASTHMA")[0][2:7]
        ('q1', 'Do you have asthma?', 1.0, ('HP:0002099',), 'same')
    """

    def __init__(
        self,
        source: Source,
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        label_column: str | None = None,
        answers: bool = True,
        encoding: str | None = None,
        column: ColumnNames = None,
        on_skip: Callable[[InputError], None] | None = None,
    ):
        given: Any = [source] if isinstance(source, str | os.PathLike) else source
        given = given if hasattr(given, "columns") else list(given)
        self._store: EmbeddedStore | None = None
        self._name = ""
        if isinstance(given, list) and given and all(isinstance(each, str | os.PathLike) for each in given):
            columns = {"text_column": text_column, "id_column": id_column, "label_column": label_column}
            self._name = ", ".join(Path(path).name for path in given)
            self._open(
                given, {**columns, "answers": answers, "encoding": encoding, "column": column}, on_skip
            )
        else:
            self._arrays = _indexed(list(map(Precedent, as_documents(given))))

    def __len__(self) -> int:
        return len(self._arrays["coding"])

    def __repr__(self) -> str:
        coded = (self._arrays["coding"] >= 0).sum()
        return f"Library({counted(len(self), 'distinct question')}, {coded:,} coded)"

    def __getstate__(self) -> dict[str, Any]:
        """A worker maps the cached file, as it does the vocabulary's."""
        return {"_store": self._store, "_name": self._name} if self._store else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._store:
            self._map(self._store)

    @cached_property
    def precedents(self) -> PrecedentStore:
        own = [name for name in self._arrays if name.startswith(_PRECEDENT)]
        return PrecedentStore(LIBRARY, {name.removeprefix(_PRECEDENT): self._arrays[name] for name in own})

    @property
    def disagreements(self) -> list[str]:
        """The questions that it codes in more than one way."""
        return strings(self._arrays, "text", self._arrays["disputed"])

    def similar(
        self,
        documents: str | Document | Iterable[str | Document],
        top: int = 5,
        vocabulary: Vocabulary | None = None,
    ) -> list[Similar]:
        """For each document up to `top` questions, first the likeliest to ask the same thing.

        With a `vocabulary`, the concepts that they name are compared too.
        """
        return [row for _, rows in self._results(documents, top, vocabulary) for row in rows]

    def write_similar(
        self,
        path: PathLike | None,
        documents: str | Document | Iterable[str | Document],
        top: int = 5,
        vocabulary: Vocabulary | None = None,
        *,
        source: str = "",
    ) -> None:
        """Write `similar` as .tsv, .csv, .xlsx, .jsonl, .sssom.tsv or .html. `source` names the documents."""
        write_similar(path, self._results(documents, top, vocabulary), vocabulary, (source, self._name))

    def _results(self, documents: Any, top: int, vocabulary: Vocabulary | None) -> Results:
        if not 1 <= top <= MOST_SIMILAR:
            raise InputError(f"top must lie between 1 and {MOST_SIMILAR}, not {top}")
        annotator = None if vocabulary is None else Annotator(vocabulary)
        if annotator:
            annotator.context.muted = True  # Its warning speaks of annotations, and none are given.
        for batch in batches(as_documents(documents), _CHARACTERS_AT_ONCE):
            ruled = np.full(len(batch), -1)
            for number, ruling in self.precedents.rulings(batch).items():
                ruled[number] = self._arrays["entry_of"][ruling.precedent]
            found = compare(self._arrays, shipped_calibration(), batch, ruled, top, annotator)
            yield from zip(batch, similar_rows(found, batch, top), strict=True)

    def _open(
        self,
        paths: Sequence[PathLike],
        options: Mapping[str, Any],
        on_skip: Callable[[InputError], None] | None,
    ) -> None:
        recipe = json.dumps([LIBRARY_FORMAT, shipped_encoder().digest, options, [*map(_contents, paths)]])
        cached = cache_path("libraries", f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.library")
        if cached.is_file():
            with suppress(OSError):
                os.utime(cached)
            try:
                self._map(store := EmbeddedStore(cached))
                return repeat_warnings(store.header)
            except InputError:
                log.warning("The library's cached index is damaged, so it is built again")
        log.info("Indexing the library; later runs will use the cached index")
        skipped = []

        def skip(error: InputError) -> None:
            skipped.append(error)
            assert on_skip
            on_skip(error)

        with noting_warnings() as warnings:
            precedents = list(read_precedents(paths, {**options, "on_skip": on_skip and skip}))
        self._arrays = _indexed(precedents)
        # What was skipped must be reported by every run, and a pipe has no lasting content.
        if skipped or not all(os.path.isfile(path) or os.path.isdir(path) for path in paths):
            return None
        try:
            cached.parent.mkdir(parents=True, exist_ok=True)
            shapes = {name: array.shape for name, array in self._arrays.items()}
            facts = {"library": LIBRARY_FORMAT, "shapes": shapes, "warnings": warnings}
            write_index(cached, self._arrays.items(), facts, private=True)
            clear_unused(cached)
            self._map(EmbeddedStore(cached))
        except (InputError, OSError):
            log.warning(
                "Cannot write to %s, so every run will index the library; set RYSANN_CACHE", cached.parent
            )
        return None

    def _map(self, store: EmbeddedStore) -> None:
        start, shapes = np.zeros(1, int), store.header["shapes"]
        self._store = store
        self._arrays = {
            name: store.read(name, start, start + int(np.prod(shape))).reshape(shape)
            for name, shape in shapes.items()
        }


def arrays_of(library: Library) -> dict[str, np.ndarray]:
    return library._arrays


def digest_of(library: Library) -> str:
    """It changes with whatever could change a result."""
    return library._arrays["digest"].tobytes().hex()


def _contents(path: PathLike) -> list[tuple[str, str]]:
    given, found = Path(path), []
    if str(path) != "-" and not given.exists():
        raise InputError("cannot read this library: no such file or folder", path)
    for file in files_of(given):
        try:
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}", file) from error
        found.append((str(file.relative_to(given.parent)), digest))
    return found


def _indexed(read: Sequence[Precedent]) -> dict[str, np.ndarray]:
    """A coding is a set of ids. Entries point to codings, where -1 is none."""
    entries, entry_of = distinct_entries(read)
    if not entries:
        raise InputError("the library holds no question")
    judged = [at for at, each in enumerate(read) if each.item.concepts is not None or each.rejected]
    precedents = [read[at] for at in judged]
    codings: dict[frozenset[str], int] = {}
    ids: dict[str, int] = {}
    coding = [
        -1 if each.concepts is None else codings.setdefault(each.concepts, len(codings)) for each in entries
    ]
    arrays = {
        _PRECEDENT + name: array for name, array in PrecedentStore.of(LIBRARY, precedents).arrays.items()
    }
    arrays |= {
        "coding": np.array(coding, np.int32),
        "identity": hashed(entries),
        "entry_of": np.array(entry_of, np.int32)[judged],
    }
    arrays["disputed"] = arrays["entry_of"][disputed(precedents)]
    _, place, versions = np.unique(arrays["identity"][:, WORDING], return_inverse=True, return_counts=True)
    arrays["versions"] = versions[place].astype(np.int32)
    offsets = arrays["coding.offsets"] = offsets_of([len(coding) for coding in codings])
    concepts = [ids.setdefault(id, len(ids)) for coding in codings for id in sorted(coding)]
    arrays["coding.concept"] = np.array(concepts, np.int32)
    texts = [entry.text for entry in entries]
    arrays["concept.offsets"], arrays["concept"] = encode_strings(list(ids))
    arrays |= entry_arrays(entries)
    for name in ("file", "reviewer"):
        arrays[f"{name}.offsets"], arrays[name] = encode_strings([getattr(each, name) for each in precedents])
    arrays |= forms.build([entry.form for entry in entries])
    digest = hashlib.sha256()
    for array in arrays.values():
        digest.update(array.tobytes())
    arrays["digest"] = np.frombuffer(digest.digest()[:8], np.uint8)
    labels = sparse.csr_array((np.ones(len(concepts), np.int32), concepts, offsets), (len(codings), len(ids)))
    del entries, precedents
    return arrays | search.build(texts, arrays["coding"], labels)
