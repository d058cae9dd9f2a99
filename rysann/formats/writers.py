"""Results, written in the format that the file's extension names."""

import gzip
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.files import PathLike, replacing
from rysann.formats import recognition
from rysann.formats.corpora import brat
from rysann.formats.folders import would_replace
from rysann.formats.forms.codes import Code, Revision, codes_of
from rysann.formats.inputs import Inputs, as_paths
from rysann.formats.item_columns import ColumnNames, chosen_columns
from rysann.formats.mappings.links import THRESHOLD
from rysann.formats.outputs import annotation_table, page
from rysann.formats.reading import Options
from rysann.formats.source import Source

Results = Iterable[tuple[Document, Sequence[Annotation]]]
WRITERS = {
    ".bioc.xml": ("corpora.bioc", "write_xml"),
    ".bioc.json": ("corpora.bioc", "write_json"),
    ".tsv": ("outputs.annotation_table", "write"),
    ".csv": ("outputs.annotation_table", "write_csv"),
    ".jsonl": ("corpora.records", "write"),
    ".pubtator": ("corpora.pubtator", "write"),
}
MAPPING_SETS = {".sssom.tsv": "sssom", ".conceptmap.json": "concept_map", ".stcm.csv": "stcm"}
FORMS = "ODM, REDCap, FHIR, XLSForm and question tables; save an .xls workbook as .xlsx first"
KNOWN = ", ".join([*WRITERS, ".html", ".xlsx", ".brat", *MAPPING_SETS])


def write_annotations(
    path: PathLike | None,
    results: Results,
    *,
    source: Inputs | None = None,
    threshold: float | None = None,
    vocabulary: str = "",
    prefix_iris: Mapping[str, str] | None = None,
    decided_by: str = "",
    name_of: Callable[[str], str] | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    answers: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    column: ColumnNames = None,
    on_skip: Callable[[InputError], None] | None = None,
) -> None:
    """Write each document's annotations, whole or not at all. With no path, a table goes to standard output.

    If `source`, the input, is one form and `path` has its extension (`.form.tsv` for a TSV table), the result
    is that form with the codes added. The other options are those that the source was read with. In a
    mapping set (SSSOM, ConceptMap or source_to_concept_map), a term's concept is doubtful below `threshold`.
    The vocabulary's `prefix_iris` give its classes' IRIs. A page names the `source`, the `vocabulary` and
    what the codes were `decided_by`. With `name_of`, it also names the codes that a form already has.
    """
    if path is None or str(path) == "-":
        annotation_table.write(sys.stdout, results)
        return
    target = Path(path)
    columns = chosen_columns(column)
    options = _for_writing(Options(text_column, id_column, label_column, answers, sheet, encoding, columns))
    name = target.name.lower().removesuffix(".gz")
    inputs = as_paths(source or [])
    own = would_replace(target, inputs)
    mapping_set = next((module for ending, module in MAPPING_SETS.items() if name.endswith(ending)), None)
    if len(inputs) == 1 and os.path.isfile(inputs[0]) and not mapping_set:
        form = options.open(inputs[0])
        as_form = name.endswith(".form.tsv") or (form.suffix != ".tsv" and Path(name).suffix == form.suffix)
        if (as_form or own) and recognition.is_form(form, options):
            codes = {document.id: codes_of(found) for document, found in results}
            _write_form(form, target, Revision(codes, {}), options)
            return
    if own:
        lost = "this input" + " and the other files in the folder" * target.is_dir()
        raise InputError(f"the output would replace {lost}; choose another name", path)
    ending = next((ending for ending in WRITERS if name.endswith(ending)), None)
    if mapping_set:
        write = import_module(f"rysann.formats.mappings.{mapping_set}").write
        with text_output(target) as out:
            write(out, results, THRESHOLD if threshold is None else threshold, prefix_iris or {})
    elif name.endswith(".brat") or str(path).endswith(("/", os.sep)):
        brat.write_folder(target, results)
    elif name.endswith(".html"):
        names = ["standard input" if str(path) == "-" else Path(path).absolute().name for path in inputs]
        with text_output(target) as out:
            page.write(out, results, names, str(vocabulary), decided_by, name_of)
    elif target.suffix == ".ann":
        brat.write_pair(target, results, options)
    elif target.suffix.lower() == ".xlsx":
        from rysann.formats.tables.worksheet import write_rows

        with _scratch(target) as scratch:
            write_rows(scratch, annotation_table.rows(results))
    elif ending and not name.endswith(".form.tsv"):
        module, function = WRITERS[ending]
        with text_output(target) as out:
            getattr(import_module(f"rysann.formats.{module}"), function)(out, results)
    else:
        forms = f"a form is written back only from one input file of the same kind: {FORMS}"
        raise InputError(f"cannot write this kind of file: use {KNOWN} ({forms})", path)


def write_form(
    source: PathLike,
    path: PathLike,
    codes: Mapping[str, Sequence[Code]],
    *,
    rejected: Mapping[str, Collection[str]] | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    answers: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    column: ColumnNames = None,
    on_skip: Callable[[InputError], None] | None = None,
) -> None:
    """Write the form at `source` to `path`, in its own format, with these codes by document id.

    On each question in `codes`, they replace the unconfirmed codes of an earlier run. People's codes stay,
    unless `rejected` lists their concept ids under that document id. The other options are those that the
    form was read with.
    """
    columns = chosen_columns(column)
    options = _for_writing(Options(text_column, id_column, label_column, answers, sheet, encoding, columns))
    form = options.open(source)
    if not recognition.is_form(form, options):
        raise InputError(f"not a form: codes go into {FORMS}", source)
    _write_form(form, Path(path), Revision(codes, rejected or {}), options)


def read_codes(source: PathLike, **reading: Any) -> list[tuple[Document, list[Code]]]:
    """Each part of a form, such as a question, a choice or a group, with its codes, confirmed or not."""
    options = replace(Options.of(reading), answers=True, expects_answers=False, every_code=True)
    form, unchanged = options.open(source), Revision({}, {})
    if not recognition.is_form(form, options):
        raise InputError(f"not a form: codes stand in {FORMS}", source)
    recognition.rewrite(form, options, unchanged)
    return list(unchanged.held.values())


def revise_codes(
    source: PathLike, path: PathLike, codes: Mapping[str, Sequence[Code]], **reading: Any
) -> None:
    """As `write_form`, for the parts that `read_codes` gives."""
    options = replace(_for_writing(Options.of(reading)), every_code=True)
    _write_form(options.open(source), Path(path), Revision(codes, {}), options)


def is_form(path: PathLike, *, text_column: str | None = None, **reading: Any) -> bool:
    """Whether `write_form` can write this file back. It takes the options of `read_documents`."""
    options = _for_writing(Options.of({"text_column": text_column, **reading}))
    return os.path.isfile(path) and recognition.is_form(options.open(path), options)


def _for_writing(options: Options) -> Options:
    # What was chosen, and each row that could not be read, was reported then. Such a row stays as it is.
    return replace(options, answers=True, skip=lambda error: None, tell=lambda *choice: None)


def _write_form(form: Source, path: Path, revision: Revision, options: Options) -> None:
    data = recognition.rewrite(form, options, revision)
    if unplaced := revision.unplaced():
        raise InputError(f"it has no question {unplaced[0]!r}; was it changed since it was read?", form.path)
    with _scratch(path) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    try:
        with replacing(path) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}", path) from error


@contextmanager
def text_output(path: Path) -> Iterator[TextIO]:
    """A file that is written whole or not at all, and gzipped if its name says so."""
    # Without the mark, Excel reads a CSV file in the local code page. A database takes it for text.
    name = path.name.lower()
    encoding = "utf-8-sig" if name.endswith(".csv") and not name.endswith(".stcm.csv") else "utf-8"
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with _scratch(path) as scratch, opener(scratch, "wt", encoding=encoding, newline="") as out:
        yield out
