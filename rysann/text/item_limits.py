"""What a document says of its mentions' size and time: the `value`, `unit` and `time` of annotations."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rysann.arrays import run_offsets
from rysann.documents import Document
from rysann.text.context.lead_ins import lead_in
from rysann.text.context.triggers import NEGATED
from rysann.text.limits import Limits, Mention, limits_of
from rysann.text.measures import lone_units
from rysann.text.quantities import WINDOW, quantities
from rysann.text.units import ucum

_LONGEST_LABEL = 250  # characters. A unit in a longer text is not the unit of all that it names.


class Mentions(NamedTuple):
    """In the order of their documents and starts. One with no span starts at -1, and comes last.

    `main` marks those that are no mere qualifiers, and `whole` those that stand for a whole term.
    """

    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    main: np.ndarray
    whole: np.ndarray


def limit_columns(
    documents: Sequence[Document], mentions: Mentions, flags: np.ndarray, running_text: bool = True
) -> dict[str, list[str]]:
    """The fields of annotations. It lifts the negation in `flags` from what starts a statement of its own.

    Without `running_text`, it reads only the items of forms and texts as short as a label.
    """
    count = len(mentions.document)
    columns = Limits([""] * count, [""] * count, [""] * count, [False] * count)
    spans = list(zip(mentions.start.tolist(), mentions.end.tolist(), mentions.main.tolist(), strict=True))
    bounds = run_offsets(mentions.document) if count else np.zeros(1, np.int64)
    numbers, whole = mentions.document[bounds[:-1]].tolist(), mentions.whole[bounds[:-1]].tolist()
    for (first, last), number, is_term in zip(pairwise(bounds.tolist()), numbers, whole, strict=True):
        document = documents[number]
        if not (running_text or document.is_question or len(document.text) <= _LONGEST_LABEL):
            continue
        units, leading = _item_units(document), lead_in(document)
        if not (units or leading or quantities(document.text)):
            continue
        own = list(map(Mention._make, spans[first:last]))
        limits = _of_term(document.text, len(own)) if is_term else limits_of(document.text, own)
        _add_item_units(units, own, limits)
        _inherit(leading, own, limits)
        for column, values in zip(columns, limits, strict=True):
            column[first:last] = values  # type: ignore[index]
    flags[np.array(columns.apart, bool)] &= ~np.uint8(NEGATED)
    return {"value": columns.value, "unit": columns.unit, "time": columns.time}


def _of_term(term: str, count: int) -> Limits:
    """A term is one thing, so it has a limit if it states just one. A bare number is part of its name."""
    stated = [quantity for quantity in quantities(term) if not quantity.bare]
    values = [(each.bounds, each.unit) for each in stated if each.kind != WINDOW]
    value, unit = values[0] if len(values) == 1 else ("", "")
    return Limits([value] * count, [unit] * count, [_only_window(term)] * count, [False] * count)


def _only_window(text: str) -> str:
    windows = [each for each in quantities(text) if each.kind == WINDOW]
    return f"{windows[0].bounds} {windows[0].unit}" if len(windows) == 1 and windows[0].bounds else ""


def _item_units(document: Document) -> list[tuple[int, str]]:
    """The units of the item itself, each after the place where the text that it covers ends."""
    if document.unit:
        # UCUM keeps what it has no code for as a note in braces.
        note = "{" + re.sub(r"[^!-z|~]+", "_", document.unit.strip()) + "}"
        return [(len(document.text), ucum(document.unit) or note)]
    if len(document.text) > _LONGEST_LABEL:
        return []
    return [(span.start, span.unit) for span in lone_units(document.text)]


def _add_item_units(units: list[tuple[int, str]], mentions: list[Mention], limits: Limits) -> None:
    """Each belongs to the things since the one before it: "Height (cm), weight (kg)"."""
    for place, mention in enumerate(mentions if units else ()):
        if mention.main and not limits.unit[place]:
            limits.unit[place] = next((unit for end, unit in units if mention.start < end), "")


def _inherit(leading: str, mentions: list[Mention], limits: Limits) -> None:
    """A lead-in's window and denial hold for every statement of the item."""
    if not leading:
        return
    window = _only_window(leading)
    for place, mention in enumerate(mentions):
        limits.apart[place] = False
        if mention.main and not limits.time[place]:
            limits.time[place] = window
