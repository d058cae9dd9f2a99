"""brat standoff: a .txt file with its mentions in a sibling .ann file."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.files import read_bytes, replacing, replacing_folder
from rysann.formats.corpora.standoff import Standoff, corpus_document
from rysann.formats.reading import Entries, Options
from rysann.formats.source import Source
from rysann.formats.syntax.values import one_line

SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*))?")
# In place of an id, MetaMapLite may write words, as in `Negated:chest pain`.
REFERENCE = re.compile(r"N\S*\t\S+ (\S+) (Negated:[^\t]*|Temporality:[^\t]*|\S+)(?:\t(.*))?")
FLAG = re.compile(r"[AM]\S*\t(Negat|Implied)\w* (\S+)")
VALUED = ("role", "experiencer", "certainty", "temporality")
VALUE = re.compile(rf"[AM]\S*\t({'|'.join(map(str.title, VALUED))}) (\S+) (\S+)")
NOTE = re.compile(r"#\S*\tAnnotatorNotes (\S+)\t(.*)")
OTHER_LINE = re.compile(r"[ERAMN#*]\S*\t")
CONFIGURATION = """# rysann brat format 1
[entities]
Concept
[relations]
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
[events]
[attributes]
Negated\tArg:<ENTITY>
Implied\tArg:<ENTITY>
Role\tArg:<ENTITY>, Value:main|qualifier
Experiencer\tArg:<ENTITY>, Value:patient|other
Certainty\tArg:<ENTITY>, Value:certain|possible
Temporality\tArg:<ENTITY>, Value:recent|historical|hypothetical
"""


class TextBound(NamedTuple):
    """A `T` line, with the id and name of each reference to it, and its notes."""

    line: int
    standoff: Standoff
    references: list[tuple[str, str]]
    notes: list[str]


def parse(source: Source) -> Iterator[TextBound]:
    """The mentions of an .ann file."""
    spans: dict[str, tuple[int, re.Match[str]]] = {}
    references, notes, flags = defaultdict(list), defaultdict(list), set()
    values: dict[str, list[tuple[str, str]]] = defaultdict(list)
    referred: dict[str, int] = {}
    for number, line in source.numbered_lines():
        line = line.lstrip()
        if found := SPAN.fullmatch(line):
            if spans.setdefault(found[1], (number, found))[1][0] != line:
                raise source.error(f"{found[1]} is defined twice; keep one file a document", number)
        elif found := REFERENCE.fullmatch(line):
            referred.setdefault(found[1], number)
            references[found[1]].append((found[2], (found[3] or "").strip()))
        elif found := NOTE.match(line):
            notes[found[1]].append(found[2])
        elif found := FLAG.match(line):
            flags.add(found.groups())
        elif found := VALUE.match(line):
            values[found[2]].append((found[1].lower(), found[3]))
        elif line.startswith("N") or not OTHER_LINE.match(line):
            raise source.error("not a line of brat standoff", number)
    for target, number in referred.items():
        if target.startswith("T") and target not in spans:
            raise source.error(f"there is no mention {target}", number)
    for target, (number, span) in spans.items():
        # `Implied` is how rysann writes a concept with no span.
        offsets = [] if ("Implied", target) in flags else [int(at) for at in re.split("[ ;]", span[3])]
        parts = tuple(zip(offsets[::2], offsets[1::2], strict=True))
        standoff = Standoff(parts, span[4] or "", (span[2],), negated=("Negat", target) in flags or None)
        yield TextBound(
            number, standoff._replace(attributes=tuple(values[target])), references[target], notes[target]
        )


def read(source: Source, options: Options) -> Entries:
    """`source` is either file of the pair."""
    marks = options.open(source.path.with_suffix(".ann"))
    doc_id, text = unquote(source.stem), options.open(source.path.with_suffix(".txt")).text()
    bounds, folded, mentions = list(parse(marks)), [], []
    if not all(bound.standoff.fits(text, bound.standoff.extent()) for bound in bounds):
        # The offsets may count a CRLF as one character, as after a checkout on Windows.
        folded = [ending.start() - number for number, ending in enumerate(re.finditer("\r\n", text))]
    for line, found, references, _ in bounds:
        if span := found.extent():
            start, end = (offset + bisect_left(folded, offset) for offset in span)
            span = start, end
            if not start <= end <= len(text) or not found.fits(text, span):
                message = f"the text does not have {found.text or found.types[0]!r} at {start}..{end}"
                raise marks.error(f"{message}; was it changed?", line)
        mentions += [found._replace(name=name).placed(doc_id, text, span, id) for id, name in references]
    yield None, corpus_document(doc_id, text, mentions, labelled=not is_ours(source.path.parent))


def write_folder(path: Path, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    path = path.resolve()
    if path.exists() and not _replaceable(path):
        raise InputError("cannot write brat files here: it holds other files; name a new folder", path)
    with replacing_folder(path) as new:
        (new / "annotation.conf").write_text(CONFIGURATION, "utf-8")
        for document, annotations in results:
            stem = re.sub(r"^\.", "%2E", quote(document.id, safe=" "))
            with (new / f"{stem}.txt").open("xb") as text:
                text.write(document.text.encode())
            (new / f"{stem}.ann").write_bytes(_standoff(document, annotations))


def write_pair(
    path: Path, results: Iterable[tuple[Document, Sequence[Annotation]]], options: Options
) -> None:
    rest = iter(results)
    only = next(rest, None)
    if only is None or next(rest, None):
        raise InputError("an .ann file holds one document; name a folder that ends in .brat instead", path)
    text = path.with_suffix(".txt")
    if not text.exists():
        with replacing(text) as scratch:
            scratch.write_bytes(only[0].text.encode())
    elif options.open(text).text() != only[0].text:
        raise InputError("it holds another text than the one annotated; choose another name", text)
    with replacing(path) as scratch:
        scratch.write_bytes(_standoff(*only))


def _replaceable(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    others = [entry for entry in folder.iterdir() if entry.suffix not in (".txt", ".ann")]
    return (len(others) == 1 and is_ours(folder)) or not any(folder.iterdir())


def is_ours(folder: Path) -> bool:
    """Whether rysann wrote the folder, and nobody has taken it over by deleting the line that says so."""
    configuration = folder / "annotation.conf"
    return configuration.is_file() and read_bytes(configuration).startswith(b"# rysann")


def _standoff(document: Document, annotations: Sequence[Annotation]) -> bytes:
    lines, numbers = [], count(1)
    for n, found in enumerate(annotations, 1):
        # brat has no concept without a span, so one takes the whole text; and no span crosses a line.
        start, end = (0, len(document.text)) if found.start is None else (found.start, found.end or 0)
        parts = list(re.compile(r"[^\r\n]+").finditer(document.text, start, end))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts) or f"{start} {end}"
        lines.append(f"T{n}\tConcept {offsets}\t{one_line(' '.join(part[0] for part in parts))}")
        concept_id = re.sub(r"\s", "_", found.concept_id)
        lines.append(f"N{n}\tReference T{n} {concept_id}\t{one_line(found.name)}")
        marks = [f"Negated T{n}"] * bool(found.negated) + [f"Implied T{n}"] * (found.start is None)
        marks += [f"{name.title()} T{n} {value}" for name in VALUED if (value := getattr(found, name))]
        lines += [f"A{next(numbers)}\t{one_line(mark)}" for mark in marks]
    return "".join(line + "\n" for line in lines).encode()
