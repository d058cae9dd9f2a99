"""Text under a heading that names a part of the body, and the matches that say more than it does.

A question may leave much of a name unsaid, as "Potassium" does of a measurement. An examination names
many parts only to call them normal, so there a name needs the text's support for each of its words.
A vocabulary that has the part itself needs no such care, since the part then matches its own concept.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import DETAILS, Hits
from ensemble.members.meaning.encoder import LENGTH, shipped_encoder, unit
from ensemble.members.meaning.likeness import Words
from ensemble.members.windows import tokens_among
from rysann.arrays import offsets_of, owners, pair_keys, ranges, reduce_ranges
from rysann.text.layout import marks_of, sections
from rysann.text.tokens import CONJUNCTION, PAUSE

_PARTS = """head skull face eyes ears nose mouth teeth tongue throat neck thyroid chest breasts heart
    cardiovascular lungs respiratory abdomen liver spleen kidneys bladder back spine pelvis hips genitalia
    skin hair nails arms legs hands feet extremities joints muscles musculoskeletal brain neurologic gait
    speech reflexes"""
_BESIDE = frozenset(["left", "right", "upper", "lower", "exam", "examination", "system"])
_LONGEST_HEADING, _LONGEST_BODY = 3, 120  # content words
_A_PART, _SUPPORTED = 0.6, 0.4  # cosines


class Examined(NamedTuple):
    """For each section, the tokens where its heading starts, where its text starts, and where that ends."""

    head: np.ndarray
    body: np.ndarray
    stop: np.ndarray

    def only(self, rows: np.ndarray) -> "Examined":
        return Examined(*(column[rows] for column in self))


def examined(batch: Batch) -> Examined:
    tokens, content = batch.tokens, batch.content
    bounds = np.array(sections(marks_of(tokens)))
    head, body, stop = content.token.searchsorted(bounds)
    rows = ((body - head <= _LONGEST_HEADING) & (stop > body) & (stop - body <= _LONGEST_BODY)).nonzero()[0]
    offsets, part = ranges(head[rows], body[rows])
    words, place = np.unique(tokens.word[content.token[part]], return_inverse=True)
    near = unit(shipped_encoder().words([tokens.words[word] for word in words.tolist()])) @ _parts()
    is_part = near.max(axis=1)[place] >= _A_PART
    other = ~is_part & ~tokens_among(tokens, _BESIDE)[content.token[part]]
    return Examined(*bounds[:, rows[np.setdiff1d(owners(offsets)[is_part], owners(offsets)[other])]])


@cache
def _parts() -> np.ndarray:
    return unit(shipped_encoder().words(_PARTS.split())).T.astype(np.float32) / LENGTH**2


def overstated(batch: Batch, hits: Hits) -> np.ndarray:
    """Which hits take in the heading or two items of a list, or have a name with an unsupported word."""
    tokens, index, within = batch.tokens, batch.index, examined(batch)
    within = within.only(~batch.is_named(tokens.start[within.head], tokens.end[within.head]))
    wrong = np.zeros(len(hits), bool)
    if not len(within.head):
        return wrong
    origin = tokens.origins[hits.document]
    first, last = (
        tokens.end.searchsorted(origin + hits.start, "right"),
        tokens.start.searchsorted(origin + hits.end),
    )
    section = np.maximum(within.head.searchsorted(last) - 1, 0)
    head, body, stop = (column[section] for column in within)
    weighed = hits.details[:, [DETAILS.index("assured"), DETAILS.index("headed")]].any(axis=1)
    doubted = (last > head) & (last <= stop) & (hits.name >= 0) & ~weighed
    joints = offsets_of((tokens.gap[:-1] >= PAUSE) | (tokens.flags & CONJUNCTION > 0))
    straddles = (joints[last] > joints[np.minimum(first + 1, last)]) & (
        hits.details[:, DETAILS.index("coordinated")] == 0
    )
    wrong[doubted & ((first < body) | straddles)] = True
    rows = (doubted & ~wrong).nonzero()[0]
    offsets, word = index.gather("name.words", hits.name[rows])
    row, text = rows[owners(offsets)], Words.of(tokens.words, index.find("stem", tokens.forms["stem"].copy()))

    def nearest(start: np.ndarray, end: np.ndarray) -> np.ndarray:
        bounds, token = ranges(start[row], end[row])
        pairs, place = np.unique(pair_keys(word[owners(bounds)], tokens.word[token]), return_inverse=True)
        near = Words.of_index(index, pairs >> 32).paired(text.at(pairs & 0xFFFFFFFF))
        return reduce_ranges(np.maximum, near[place], bounds[:-1], bounds[1:])

    wrong[row[np.maximum(nearest(first, last), nearest(head, body)) < _SUPPORTED]] = True
    return wrong
