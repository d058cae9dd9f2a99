"""What tells two items apart although their words are alike: a side, a person, a time, a unit and so on."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ensemble.library.readings import NEGATION, NUMBERS, SIDES, read_words
from rysann.documents import Document
from rysann.identity import says_little, unnumbered, wording
from rysann.text.context.reader import ContextReader
from rysann.text.context.triggers import HISTORICAL, OTHER
from rysann.text.measures import lone_units
from rysann.text.normal_forms import normal
from rysann.text.quantities import WINDOW, quantities
from rysann.text.tokens import tokenize
from rysann.text.units import ucum

Aspects = dict[str, Any]
# An item that is silent on one of these still differs from one that is not: "Pain" and "Left pain".
_ALWAYS_SAID = ("negation", "person", "side", "number", "limit", "time")
# These differ only where both items have them.
_OPTIONAL = ("letter", "parent", "specimen", "unit", "choices")
ASPECTS = (*_ALWAYS_SAID, *_OPTIONAL)
# Answers can be converted across these, so the items may still ask the same thing.
CONVERTIBLE = ("unit", "choices")
_WORD = re.compile(r"[^\W\d_]+")
_PRONOUN = re.compile(r"((?i:type|stage|grade|class|phase|factor) I\b)|\bI(?= [a-z]|['’])")  # else "I" is a 1
_EVER = re.compile(r"(?i)\b(?:ever|lifetime)\b")
_LETTER = re.compile(r"(?<![\w/'’])[A-Z](?![\w/])")


def aspects_of(items: Sequence[Document]) -> list[Aspects]:
    if not items:
        return []
    texts = [unnumbered(item.text) for item in items]
    measured = [quantities(text) for text in texts]
    unmeasured = list(texts)
    for number, found in enumerate(measured):
        for each in reversed(found):
            if not each.bare or each.unit:
                unmeasured[number] = f"{unmeasured[number][: each.start]} {unmeasured[number][each.end :]}"
    words = read_words([_PRONOUN.sub(r"\1", text) for text in unmeasured])
    marks, stems = (
        words["marks"].tolist(),
        np.split(words["word.stem"][words["token.word"]], words["token.offsets"][1:-1]),
    )
    reader = ContextReader()
    reader.muted = True  # A warning would speak of annotations, and there are none here.
    people = _people(reader, {word for text in texts for word in _WORD.findall(text.lower())})
    past = reader.of_terms(texts, [""] * len(texts)) & HISTORICAL
    return [
        {
            "negation": mark & NEGATION,
            "person": {normal(word) for word in _WORD.findall(text.lower()) if word in people},
            "side": mark & SIDES,
            "number": mark & NUMBERS,
            "limit": {(q.bounds, q.unit) for q in found if q.kind != WINDOW and (q.unit or not q.bare)},
            "time": {(q.bounds, q.unit) for q in found if q.kind == WINDOW}
            or bool(is_past or _EVER.search(text)),
            "letter": set(_LETTER.findall(text)) - {"I"} if not text.isupper() else set(),
            "parent": wording(item.parent) if item.is_answer or says_little(text) else "",
            "specimen": wording(item.specimen),
            "unit": ucum(item.unit) or item.unit.strip() or " ".join(span.unit for span in lone_units(text)),
            "words": set(own.tolist()),
            "choices": set(map(wording, item.choices)),
        }
        for item, text, found, mark, is_past, own in zip(
            items, texts, measured, marks, past, stems, strict=True
        )
    ]


def differences(one: Aspects, other: Aspects) -> tuple[str, ...]:
    named = tuple(
        name
        for name in ASPECTS
        if one[name] != other[name] and (name in _ALWAYS_SAID or one[name] and other[name])
    )
    # Opposites such as "start" and "stop" have close vectors, and show only as one word in place of another.
    ours, theirs = one["words"], other["words"]
    is_swap = len(ours - theirs) == len(theirs - ours) == 1 and bool(ours & theirs)
    return named or (("word",) if is_swap else ())


def conflicts(one: Aspects, other: Aspects) -> bool:
    """Whether one denies what the other says, or both say something and not the same."""
    changed = [name for name in differences(one, other) if name not in (*CONVERTIBLE, "word")]
    return any(name in ("negation", "person") or one[name] and other[name] for name in changed)


def _people(reader: ContextReader, words: set[str]) -> set[str]:
    """Those that make the next word be said of someone else, as in "mother ill"."""
    listed = sorted(words)
    start = np.array([len(word) + 1 for word in listed], np.int64)
    flags = reader.of_spans(
        tokenize([f"{word} ill" for word in listed]), np.arange(len(listed)), start, start + 3
    )
    return {word for word, flag in zip(listed, flags.tolist(), strict=True) if flag & OTHER}
