"""brat standoff: a .txt file with its mentions in a sibling .ann file."""

import re
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.files import read_bytes, replacing
from rysann.formats.corpora.pubtator import one_line
from rysann.formats.reading import Entries, Options, corpus_document
from rysann.formats.source import Source

SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\t(.*))?")
REFERENCE = re.compile(r"N\S*\t\S+ (\S+) (\S+)(?:\t(.*))?")
FLAG = re.compile(r"[AM]\S*\t(Negat|Implied)\w* (\S+)")
CONFIGURATION = """# rysann brat format 1
[entities]
Concept
[relations]
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>
[events]
[attributes]
Negated\tArg:<ENTITY>
Implied\tArg:<ENTITY>
"""


def read(source: Source, options: Options) -> Entries:
    """`source` is either file of the pair."""
    standoff = Source(source.path.with_suffix(".ann"))
    text = Source(source.path.with_suffix(".txt")).text()
    doc_id = unquote(source.stem)
    folded = _folded_line_ends(text, standoff)
    spans: dict[str, Annotation] = {}
    links, flags = [], set()
    for number, line in enumerate(standoff.lines(), 1):
        line = line.strip()
        if span := SPAN.fullmatch(line):
            offsets = [int(offset) for offset in re.split("[ ;]", span[3])]
            start, end = (offset + bisect_left(folded, offset) for offset in (min(offsets), max(offsets)))
            if end > len(text) or len(offsets) == 2 and not _fits(span[4], text[start:end]):
                message = f"the text does not have {span[4] or span[1]!r} at {start}..{end}"
                raise InputError(f"{message}; was it changed?", standoff.path, number)
            spans[span[1]] = Annotation(doc_id, start, end, text[start:end], "", types=(span[2],))
        elif reference := REFERENCE.fullmatch(line):
            links.append((number, reference[1], reference[2], reference[3] or ""))
        elif flag := FLAG.match(line):
            flags.add(flag.groups())
        elif line and not re.match(r"[ERAM#*]\S*\t", line):
            raise InputError("not a line of brat standoff", standoff.path, number)
    mentions = []
    for number, target, concept_id, name in links:
        if target in spans:
            negated = ("Negat", target) in flags or None
            mention = spans[target]._replace(concept_id=concept_id, name=name, negated=negated)
            implied = ("Implied", target) in flags
            mentions.append(mention._replace(start=None, end=None, text="") if implied else mention)
        elif target.startswith("T"):
            raise InputError(f"there is no mention {target}", standoff.path, number)
    yield None, corpus_document(doc_id, text, mentions, labelled=not _is_ours(source.path.parent))


def _fits(written: str | None, covered: str) -> bool:
    return not written or written.split() == covered.split()


def _folded_line_ends(text: str, standoff: Source) -> list[int]:
    """Where the offsets count a CRLF as one character, as after a checkout on Windows."""
    if "\r\n" not in text:
        return []
    spans = filter(None, (SPAN.fullmatch(line.strip()) for line in standoff.lines()))
    whole = [(slice(*map(int, span[3].split())), span[4]) for span in spans if ";" not in span[3]]
    if all(_fits(written, text[place]) for place, written in whole):
        return []
    return [found.start() - number for number, found in enumerate(re.finditer("\r\n", text))]


def write_folder(path: Path, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    path = path.resolve()
    if path.exists() and not _replaceable(path):
        raise InputError("cannot write brat files here: it holds other files; name a new folder", path)
    try:
        with tempfile.TemporaryDirectory(prefix=".rysann-", dir=path.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            (new / "annotation.conf").write_text(CONFIGURATION, "utf-8")
            for document, annotations in results:
                stem = re.sub(r"^\.", "%2E", quote(document.id, safe=" "))
                with (new / f"{stem}.txt").open("xb") as text:
                    text.write(document.text.encode())
                (new / f"{stem}.ann").write_bytes(_standoff(document, annotations))
            if path.exists():
                path.rename(old)
            shutil.move(new, path)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", path) from error


def write_pair(path: Path, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    rest = iter(results)
    only = next(rest, None)
    if only is None or next(rest, None):
        raise InputError("an .ann file holds one document; name a folder that ends in .brat instead", path)
    text = path.with_suffix(".txt")
    if not text.exists():
        with replacing(text) as scratch:
            scratch.write_bytes(only[0].text.encode())
    elif Source(text).text() != only[0].text:
        raise InputError("it holds another text than the one annotated; choose another name", text)
    with replacing(path) as scratch:
        scratch.write_bytes(_standoff(*only))


def _replaceable(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    others = [entry for entry in folder.iterdir() if entry.suffix not in (".txt", ".ann")]
    return (len(others) == 1 and _is_ours(folder)) or not any(folder.iterdir())


def _is_ours(folder: Path) -> bool:
    """Whether rysann wrote the folder, and nobody has taken it over by deleting the line that says so."""
    configuration = folder / "annotation.conf"
    return configuration.is_file() and read_bytes(configuration).startswith(b"# rysann")


def _standoff(document: Document, annotations: Sequence[Annotation]) -> bytes:
    lines = []
    for n, found in enumerate(annotations, 1):
        # brat has no concept without a span, so one takes the whole text; and no span crosses a line.
        start, end = (0, len(document.text)) if found.start is None else (found.start, found.end or 0)
        parts = list(re.compile(r"[^\r\n]+").finditer(document.text, start, end))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts) or f"{start} {end}"
        lines.append(f"T{n}\tConcept {offsets}\t{one_line(' '.join(part[0] for part in parts))}")
        concept_id = re.sub(r"\s", "_", found.concept_id)
        lines.append(f"N{n}\tReference T{n} {concept_id}\t{one_line(found.name)}")
        if found.negated:
            lines.append(f"A{2 * n - 1}\tNegated T{n}")
        if found.start is None:
            lines.append(f"A{2 * n}\tImplied T{n}")
    return "".join(line + "\n" for line in lines).encode()
