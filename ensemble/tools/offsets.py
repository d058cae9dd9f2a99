"""The ways in which tools count characters, each as a map back to code points of the input."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ensemble.tools.reader import Span, Unit

Width = Callable[[str], int]
_UNITS: dict[str, Width] = {
    "code points": lambda character: 1,
    "UTF-16": lambda character: 1 + (character > "\uffff"),
    "bytes": lambda character: len(character.encode("utf-8", "surrogatepass")),
    "non-ASCII dropped": lambda character: 0,
}
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_ESCAPED = re.compile(r"[^ -\[\]-~]")
_LONE_LF = re.compile(r"(?<!\r)\n")
_CR_OF_CRLF = re.compile(r"\r(?=\n)")


class Convention(NamedTuple):
    """`kind` names the repair in a report, and is empty for offsets that need none."""

    kind: str
    convert: Callable[[int, int], Span]


AS_WRITTEN = Convention("", lambda start, end: (start, end))


def _counting(kind: str, widths: list[tuple[int, int]], origin: int = 0, end_origin: int = 0) -> Convention:
    """For a tool that counts the characters at these places with these widths, from this origin."""
    theirs, ours = [0], [0]
    for place, width in sorted(widths):
        theirs.append(theirs[-1] + place - ours[-1] + width)
        ours.append(place + 1)

    def convert(start: int, end: int) -> Span:
        # The end follows the last character, so it never takes in one that the tool dropped.
        start, last = start - origin, end - end_origin - 1
        first_step, last_step = (max(bisect_right(theirs, offset) - 1, 0) for offset in (start, last))
        end = ours[last_step] + last - theirs[last_step] + 1
        if last_step + 1 < len(ours):
            end = min(end, ours[last_step + 1])
        return ours[first_step] + start - theirs[first_step], end

    return Convention(kind, convert)


def _widths(text: str, width: Width, characters: re.Pattern[str] = _NON_ASCII) -> list[tuple[int, int]]:
    return [(found.start(), size) for found in characters.finditer(text) if (size := width(found[0])) != 1]


def in_unit(text: str, unit: Unit) -> Convention:
    widths = [] if unit == "code points" or text.isascii() else _widths(text, _UNITS[unit])
    return _counting(unit, widths) if widths else AS_WRITTEN


def conventions(text: str, declared: Unit) -> Iterator[Convention]:
    """Every way of counting that gives other offsets for this text, the likeliest first."""
    endings = [
        [(found.start(), width) for found in pattern.finditer(text)]
        for pattern, width in ((_CR_OF_CRLF, 0), (_LONE_LF, 2))
    ]
    units: dict[str, list[tuple[int, int]]] = {}
    for unit in dict.fromkeys([declared, *_UNITS]):
        widths = _widths(text, _UNITS[unit])
        if widths not in units.values():
            units[unit if widths else ""] = widths
    indent = len(text) - len(text.lstrip())
    origins = [("", 0, 0), ("1-based", 1, 0), ("1-based", 1, 1)]
    for origin_kind, origin, end_origin in origins:
        for ending in [[], *filter(None, endings)]:
            for unit, widths in units.items():
                kind = " + ".join(filter(None, [unit, "line endings" if ending else "", origin_kind]))
                yield _counting(kind, widths + ending, origin, end_origin) if kind else AS_WRITTEN
    if indent:
        yield _counting("trimmed text", [], -indent, -indent)
    yield _counting("byte order mark", [], 3, 3)
    # pymetamap sends repr(text), so the tool counts an opening quote and every escape.
    escapes = _widths(text, lambda character: len(repr(character)) - 2, _ESCAPED)
    if '"' in text:
        escapes += [(found.start(), 2) for found in re.finditer("'", text)]
    yield _counting("Python quoting", escapes, 1, 1)


def through_copy(copy: str, text: str) -> Convention | None:
    """From a tool's copy of the text to the text, if the two differ only in spacing and non-ASCII."""
    visible = re.compile(r"[!-~]+")
    if "".join(visible.findall(copy)) != "".join(visible.findall(text)):
        return None
    hidden = re.compile(r"[^!-~]")
    gaps = [found.start() for found in hidden.finditer(copy)]
    squeezed = _counting("", [(found.start(), 0) for found in hidden.finditer(text)])

    def convert(start: int, end: int) -> Span:
        return squeezed.convert(start - bisect_right(gaps, start - 1), end - bisect_right(gaps, end - 1))

    return Convention("spacing", convert)
