"""Similar questions as a table, or side by side on a page."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, TextIO

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike, replacing
from rysann.formats.outputs.annotation_table import Cell, write_cells
from rysann.formats.reading import counted
from rysann.formats.writers import text_output
from rysann.text.normal_forms import normal
from rysann.vocabulary.vocabulary import Vocabulary, concept_cards, concept_numbers, index_of

_CLOSE = 0.5
_WORD = re.compile(r"(\w+)")
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Similar questions</title><style>{style}</style></head><body>
<header><h1>Similar questions</h1><p>Each question stands beside the library's nearest. A score of 1 is the
same wording, and <mark>marked words</mark> are not in your question.</p></header><main>
"""


class Similar(NamedTuple):
    """A library's question that is like a document. `score` is 1 for the same wording."""

    doc_id: str
    rank: int
    library_id: str
    library_text: str
    score: float
    concepts: tuple[str, ...]


Results = Iterable[tuple[Document, Sequence[Similar]]]


def write_similar(path: PathLike | None, results: Results, vocabulary: Vocabulary | None) -> None:
    if path is None or str(path) == "-":
        return write_cells(sys.stdout, _cells(results))
    target = Path(path)
    kind = Path(target.name.lower().removesuffix(".gz")).suffix
    if target.suffix.lower() == ".xlsx":
        from rysann.formats.tables.worksheet import write_rows

        with replacing(target) as scratch:
            return write_rows(scratch, _cells(results))
    if kind not in (".tsv", ".csv", ".jsonl", ".html"):
        raise InputError("cannot write this kind of file: use .tsv, .csv, .xlsx, .jsonl or .html", path)
    with text_output(target) as out:
        if kind == ".html":
            _write_page(out, results, vocabulary)
        elif kind == ".jsonl":
            rows = (row._asdict() for _, found in results for row in found)
            out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            write_cells(out, _cells(results), "," if kind == ".csv" else "\t")
    return None


def _cells(results: Results) -> Iterator[Sequence[Cell]]:
    yield Similar._fields
    yield from ((*row[:-1], "|".join(row.concepts)) for _, found in results for row in found)


def _write_page(out: TextIO, results: Results, vocabulary: Vocabulary | None) -> None:
    sheets = (files("rysann.formats.outputs") / "static/page.css", files(__package__) / "static/similar.css")
    out.write(_HEAD.format(style="".join(sheet.read_text("utf-8") for sheet in sheets)))
    best, form = [], ""
    for document, found in results:
        best.append(found[0].score if found else 0)
        if document.form != form:
            form = document.form
            out.write(f"<h2>{escape(form or 'Other questions')}</h2>\n")
        context = f'<p class="quiet">{escape(document.context)}</p>' * bool(document.context)
        out.write(
            f"<article><div><h3>{escape(document.id)}</h3>{context}<p>{escape(document.text)}</p></div>"
        )
        names = _names([id for row in found for id in row.concepts], vocabulary)
        items = "".join(_item(document, row, names) for row in found)
        out.write(f"<ol>{items}</ol>" if found else '<p class="quiet">Nothing like it.</p>')
        out.write("</article>\n")
    same, close = best.count(1), sum(_CLOSE <= score < 1 for score in best)
    summary = (
        f"{counted(len(best), 'question')} · same wording: {same:,} · close, from {_CLOSE} on: {close:,}"
    )
    out.write(f"</main><footer>{summary}</footer></body></html>\n")


def _item(document: Document, row: Similar, names: Mapping[str, str]) -> str:
    kind = "same" if row.score == 1 else "close" if row.score >= _CLOSE else "far"
    text = escape(row.library_text) if row.score == 1 else _marked(row.library_text, document.text)
    codes = "".join(
        f"<span>{escape(names.get(id, ''))} <code>{escape(id)}</code></span>" for id in row.concepts
    )
    source = f'<span class="quiet">{escape(row.library_id)}</span>'
    body = f'<p>{text}</p><p class="codes">{source}{codes}</p>'
    return f'<li class="{kind}"><b>{row.score:.2f}</b><div>{body}</div>'


def _marked(text: str, asked: str) -> str:
    known = set(map(normal, _WORD.findall(asked)))
    pieces = [
        f"<mark>{escape(piece)}</mark>" if at % 2 and normal(piece) not in known else escape(piece)
        for at, piece in enumerate(_WORD.split(text))
    ]
    return "".join(pieces).replace("</mark> <mark>", " ")


def _names(ids: Sequence[str], vocabulary: Vocabulary | None) -> dict[str, str]:
    if vocabulary is None or not ids:
        return {}
    index = index_of(vocabulary)
    numbers = concept_numbers(index, ids)
    known = [id for id, number in zip(ids, numbers.tolist(), strict=True) if number >= 0]
    return dict(zip(known, concept_cards(index, numbers[numbers >= 0])[1], strict=True))
