"""Where a text measures something: its quantities, and the units that stand with no number."""

import re
from collections.abc import Iterator

from rysann.text.memory import remembered
from rysann.text.quantities import Span, quantities, unit_span
from rysann.text.units import is_spelled_exactly, unit_at

_LAST_WORDS = 50  # characters
# Where a unit may stand with no number: in brackets, after "in", at the end, or around a slash or a degree.
_NEAR_UNIT = re.compile(r"[/°℃℉(\[](?:(?<![(\[])|(?<= .)(?:in )?)")
_BEFORE_LAST_UNIT = re.compile(r"(?: in|,) (?=\S+(?: \S+){0,2}\s*$)")
_BEFORE_SLASH = re.compile(r"(?<![\w/.^])[\w^*#]+$")
_ENDS_LABEL = re.compile(r"[)\]]|\s*[?:.*]?\s*$")


def measure_spans(text: str) -> list[Span]:
    """The units of a text and the numbers that measure something, in order. None of them names a concept.

    A whole number with no sign and no unit is left out, as it may be part of a name: "type 2", "stage 4".
    """
    spans = [
        part
        for quantity in quantities(text)
        for part in quantity.parts
        if not quantity.bare or quantity.unit or "." in quantity.bounds
    ]
    return sorted([*spans, *lone_units(text)])


@remembered
def lone_units(text: str) -> tuple[Span, ...]:
    """The units that follow no number, as in "Chloride (mmol/L)" and "Weight in kg"."""
    spans: list[Span] = []
    for start, is_set_off in sorted(_places_for_units(text)):
        unit = unit_at(text, start)
        if unit is None or (spans and start < spans[-1].end):
            continue
        written = text[start : unit.end]
        closed = is_set_off and bool(_ENDS_LABEL.match(text, unit.end))
        if unit.counts_things:
            is_unit = closed and "/" in written and not unit.kind.endswith("time")
        elif "/" in written:  # "U/S" and "m/d/y" are no units.
            is_unit = closed or unit.kind.count("time") < 2 and len(written) > 3 and written[0] != "/"
        elif len(written) == 1 and written.isalpha():  # "(L)" may be a side, and "(d)" numbers a list.
            is_unit = closed and written in "gm" and not text[unit.end + 2 :].strip()
        elif written.isalpha() and len(written) <= 3:
            is_unit = closed and (is_spelled_exactly(written) or written.lower() == "kg")
        else:
            is_unit = closed or unit.kind == "temperature"
        if is_unit:
            spans.append(unit_span(start, unit))
    if not spans:
        return ()
    taken = {at for each in quantities(text) for part in each.parts for at in range(part.start, part.end)}
    return tuple(span for span in spans if span.start not in taken)


def _places_for_units(text: str) -> Iterator[tuple[int, bool]]:
    """Where a lone unit may start, and whether a bracket, a comma or "in" sets it off."""
    for sign in _NEAR_UNIT.finditer(text):
        if sign[0] == "/":
            if word := _BEFORE_SLASH.search(text, max(sign.start() - 12, 0), sign.start()):
                yield word.start(), False
        else:
            is_degree = sign[0] in "°℃℉"
            yield sign.start() if is_degree else sign.end(), not is_degree
    for sign in _BEFORE_LAST_UNIT.finditer(text, max(len(text) - _LAST_WORDS, 0)):
        yield sign.end(), True
