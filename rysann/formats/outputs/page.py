"""One self-contained HTML page, with the spans highlighted. It has no script and loads nothing."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import TextIO

from rysann.documents import QUALIFIER, Annotation, Document, main_first, marks_of
from rysann.formats.reading import counted

MAX_IN_TOOLTIP = 8
MAX_SOURCES = 5
OPEN_UP_TO = 12  # A longer table of annotations, or list of contents, starts folded.
PART_SIZE = 25
SHORT_PAGE = 5  # Up to this many documents need no way around.
IN_MEMORY = 8_000_000
HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head><body>
<header id="top"><h1>{title}</h1>{vocabulary}<p>{totals}</p>
<p class="legend"><mark>concept</mark> <mark class="qualifier">qualifier</mark>
<mark class="overlap">several concepts</mark> <mark class="negated">negated</mark>
<mark class="context">possible, historical, hypothetical or of another person</mark></p>
<p>A combiner's score is a probability. Votes name the members that proposed a concept.</p></header>
"""
BAR = """<div class="bar"><a href="#top">Contents</a>
<label><input type="checkbox" id="bare-only"> Only those with no concept ({bare:,})</label></div>
"""
COLUMNS = "<thead><tr><th>Text<th>Concept<th>Score<th>Votes</tr></thead>"


@dataclass
class _Part:
    """Consecutive documents of one form. `before` counts those of its earlier parts."""

    form: str
    opening: str
    before: int = 0
    documents: int = 0
    bare: int = 0


def write(
    out: TextIO,
    results: Iterable[tuple[Document, Sequence[Annotation]]],
    sources: Sequence[str] = (),
    vocabulary: str = "",
) -> None:
    # The totals and the contents come first, and are known last.
    with SpooledTemporaryFile(IN_MEMORY, "w+", encoding="utf-8", newline="") as body:
        parts: list[_Part] = []
        total = 0
        for document, annotations in results:
            body.write(_opened(parts, document) + _article(document, annotations))
            parts[-1].documents += 1
            parts[-1].bare += not annotations
            total += len(annotations)
        out.write(_head(parts, total, sources, vocabulary) + "<main>")
        body.seek(0)
        shutil.copyfileobj(body, out)
    out.write("</section>" * bool(parts) + "</main></body></html>\n")


def _opened(parts: list[_Part], document: Document) -> str:
    """Starts a part where the form changes, or the last one is full."""
    last = parts[-1] if parts else None
    before = last.before + last.documents if last and last.form == document.form else 0
    if before % PART_SIZE:
        return ""
    parts.append(_Part(document.form, " ".join(document.text[:90].split()), before))
    title = escape(document.form or ("Other documents" if last and not before else ""))
    if before:
        title = f"{title or 'Documents'} <small>from number {before + 1:,}</small>"
    return "</section>" * bool(last) + f'<section id="part-{len(parts)}">' + (title and f"<h2>{title}</h2>\n")


def _head(parts: Sequence[_Part], total: int, sources: Sequence[str], vocabulary: str) -> str:
    documents, bare = sum(part.documents for part in parts), sum(part.bare for part in parts)
    names = ", ".join(sources[:MAX_SOURCES])
    if len(sources) > MAX_SOURCES:
        names += f" and {len(sources) - MAX_SOURCES:,} more"
    head = HEAD.format(
        title=escape(f"Annotations of {names}" if names else "Annotations"),
        style=(files("rysann.formats.outputs") / "static" / "page.css").read_text("utf-8"),
        vocabulary=vocabulary and f"<p>Vocabulary: {escape(vocabulary)}</p>",
        totals=f"Documents: {documents:,} · annotations: {total:,} · documents with no concept: {bare:,}",
    )
    if documents <= SHORT_PAGE:
        return head
    entries = "".join(_entry(number, part) for number, part in enumerate(parts, 1))
    contents = _folded(f"Contents: {counted(len(parts), 'part')}", f"<ol>{entries}</ol>", len(parts))
    return f"{head}<nav>{contents}</nav>{BAR.format(bare=bare)}"


def _entry(number: int, part: _Part) -> str:
    numbers = "–".join(dict.fromkeys(f"{part.before + n:,}" for n in (1, part.documents)))
    bare = f" · {part.bare:,} with no concept" * bool(part.bare)
    link = f'<a href="#part-{number}">{escape(part.form or "Documents")}, {numbers}</a>'
    kind = "" if part.bare else ' class="coded"'
    return f'<li{kind}>{link}<span class="quiet">{bare} · {escape(part.opening)}</span>'


def _folded(summary: str, content: str, items: int) -> str:
    """The content stands after the details element, since browsers do not print what is inside one."""
    return f"<details><summary>{summary}</summary></details>" * (items > OPEN_UP_TO) + content


def _article(document: Document, annotations: Sequence[Annotation]) -> str:
    context = document.context and f'<p class="quiet">{escape(document.context)}</p>'
    text = f'<p class="text">{"".join(_highlighted(document.text, annotations))}</p>'
    if not annotations:
        kind, codes = "bare", '<p class="quiet">No concept found.</p>'
    else:
        table = f"<table>{COLUMNS}{''.join(map(_row, main_first(annotations)))}</table>"
        kind, codes = "coded", _folded(f"{len(annotations):,} annotations", table, len(annotations))
    return f'<article class="{kind}"><h3>{escape(document.id)}</h3>{context}{text}{codes}</article>\n'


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
            kinds = {_kind(mark) for found in covering for mark in marks_of(found)}
            if any(found.role != QUALIFIER for found in covering):
                kinds.discard(QUALIFIER)
            tip = "\n".join(
                " · ".join([f"{found.name} {found.concept_id}", f"{found.score:.2f}", *marks_of(found)])
                for found in main_first(covering)[:MAX_IN_TOOLTIP]
            )
            classes = " ".join(["overlap"] * (len(covering) > 1) + sorted(kinds))
            piece = f'<mark class="{classes}" title="{escape(tip)}">{piece}</mark>'
        yield piece


def _kind(mark: str) -> str:
    return mark if mark in (QUALIFIER, "negated") else "context"


def _row(found: Annotation) -> str:
    text = '<span class="quiet">implied</span>' if found.start is None else escape(found.text)
    text += "".join(f' <mark class="{_kind(mark)}">{escape(mark)}</mark>' for mark in marks_of(found))
    concept = f"{escape(found.name)} <code>{escape(found.concept_id)}</code>"
    if found.matched_name and found.matched_name.casefold() != found.name.casefold():
        concept += f'<br><span class="quiet">matched “{escape(found.matched_name)}”</span>'
    if found.reused_from:
        concept += f'<br><span class="quiet">reused from {escape(found.reused_from)}</span>'
    kind = ' class="qualifier"' * (found.role == QUALIFIER)
    return f"<tr{kind}><td>{text}<td>{concept}<td>{found.score:.2f}<td>{escape(', '.join(found.votes))}</tr>"
