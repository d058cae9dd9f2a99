"""One self-contained HTML page, with the spans highlighted. It has no script and loads nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import TextIO

from rysann.documents import Annotation, Document

MAX_IN_TOOLTIP = 8
OPEN_UP_TO = 12  # A longer table of annotations starts folded.
HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Annotations</title><style>{style}</style></head><body>
<header><h1>Annotations</h1><p><mark>concept</mark> <mark class="overlap">several concepts</mark>
<mark class="negated">negated</mark></p><p>A combiner's score is a probability.</p></header><main>
"""
COLUMNS = "<tr><th>Text<th>Concept<th>Score<th>Votes</tr>"


def write(out: TextIO, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    out.write(HEAD.format(style=(files("rysann.formats.outputs") / "static" / "page.css").read_text("utf-8")))
    documents = total = bare = 0
    form = ""
    for document, annotations in results:
        documents, total, bare = documents + 1, total + len(annotations), bare + (not annotations)
        if document.form != form:
            form = document.form
            out.write(f"<h2>{escape(form or 'Other documents')}</h2>\n")
        out.write(f'<article><h3>{escape(document.id)}</h3><p class="text">')
        out.writelines(_highlighted(document.text, annotations))
        out.write(f"</p>{_table(annotations)}</article>\n")
    summary = f"Documents: {documents:,} · annotations: {total:,} · documents with no concept: {bare:,}"
    out.write(f"</main><footer>{summary}</footer></body></html>\n")


def _highlighted(text: str, annotations: Sequence[Annotation]) -> Iterator[str]:
    """Spans may cross, so the text is cut at every start and end."""
    starting: dict[int, list[Annotation]] = defaultdict(list)
    cuts = {0, len(text)}
    for found in annotations:
        if found.start is not None and found.end is not None:
            starting[found.start].append(found)
            cuts |= {found.start, found.end}
    covering: list[Annotation] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [found for found in covering + starting[start] if (found.end or 0) > start]
        piece = escape(text[start:end])
        if covering:
            kinds = ["overlap"] * (len(covering) > 1) + ["negated"] * any(bool(f.negated) for f in covering)
            tip = "\n".join(
                f"{found.name} {found.concept_id} · {found.score:.2f}" + " · negated" * bool(found.negated)
                for found in covering[:MAX_IN_TOOLTIP]
            )
            piece = f'<mark class="{" ".join(kinds)}" title="{escape(tip)}">{piece}</mark>'
        yield piece


def _table(annotations: Sequence[Annotation]) -> str:
    if not annotations:
        return '<p class="quiet">No concept found.</p>'
    table = f"<table>{COLUMNS}{''.join(map(_row, annotations))}</table>"
    if len(annotations) > OPEN_UP_TO:
        return f"<details><summary>{len(annotations):,} annotations</summary>{table}</details>"
    return table


def _row(found: Annotation) -> str:
    text = '<span class="quiet">implied</span>' if found.start is None else escape(found.text)
    text += ' <mark class="negated">negated</mark>' * bool(found.negated)
    concept = f"{escape(found.name)} <code>{escape(found.concept_id)}</code>"
    if found.matched_name and found.matched_name.casefold() != found.name.casefold():
        concept += f'<br><span class="quiet">matched “{escape(found.matched_name)}”</span>'
    return f"<tr><td>{text}<td>{concept}<td>{found.score:.2f}<td>{escape(', '.join(found.votes))}</tr>"
