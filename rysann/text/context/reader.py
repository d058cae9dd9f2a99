"""The context of mentions, as flags and as the fields of annotations."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rysann.arrays import pair_keys
from rysann.documents import Document
from rysann.text.context.language import foreign
from rysann.text.context.lead_ins import ITEM, NOTE, lead_in, place_of
from rysann.text.context.scopes import denies, scopes
from rysann.text.context.triggers import (
    HISTORICAL,
    HYPOTHETICAL,
    NEGATED,
    OTHER,
    POSSIBLE,
    Triggers,
    as_lists,
    as_rules,
    table_of,
)
from rysann.text.tokens import FUNCTION, Tokens, tokenize

log = logging.getLogger("rysann")

UNREAD = 32  # beside the kinds: the mention has no span, or its text is not English
# These reverse the sense of a name. In running text they are too often part of one to be triggers.
_REVERSING_WORD = re.compile(r"(?i)\b(?:non|negative|excluding|except)\b")
_REVERSED_TERM = re.compile(r"(?i)\W*non\b|.*\bnegative\W*$")
# Each attribute's usual value, and the others by their flags. A later one overrides an earlier one.
_VALUES = {
    "experiencer": ("patient", {OTHER: "other"}),
    "certainty": ("certain", {POSSIBLE: "possible"}),
    "temporality": ("recent", {HISTORICAL: "historical", HYPOTHETICAL: "hypothetical"}),
}


class ContextReader:
    """`triggers` adds to the shipped lists. It warns once of text that is not English, unless `muted`."""

    def __init__(self, triggers: Triggers | None = None):
        self._rules = as_rules(triggers)
        self.triggers = as_lists(self._rules)
        self.met_foreign = self.muted = False
        self.foreign_warning = "Some text is not English, so its negation and other context are left empty"

    def of_tokens(
        self,
        tokens: Tokens,
        first: np.ndarray,
        last: np.ndarray,
        names: np.ndarray | None = None,
        documents: Sequence[Document] = (),
    ) -> np.ndarray:
        """The flags of the mentions first:last. A denial inside one that `names` marks is part of its name.

        By default all are names. In any other mention, such a denial negates the mention.
        The `documents` whose texts the tokens start with tell what stands around them on a form.
        """
        if not len(first):
            return np.zeros(0, np.uint8)
        named = slice(None) if names is None else names
        held = scopes(tokens, table_of(self._rules), first[named], last[named], _places(documents, tokens))
        flags = held[first]
        if any(document.parent for document in documents):
            flags |= self.inherited(documents)[tokens.document[first]]
        if names is not None:
            flags |= held[last - 1] & np.where(names, 0, NEGATED).astype(np.uint8)
        unread = foreign(tokens)[tokens.document[first]]
        if unread.any():
            flags[unread] = UNREAD
            self.note_foreign()
        return flags

    def of_spans(
        self,
        tokens: Tokens,
        document: np.ndarray,
        start: np.ndarray,
        end: np.ndarray,
        names: np.ndarray | None = None,
        documents: Sequence[Document] = (),
    ) -> np.ndarray:
        """As `of_tokens`, for offsets within each text. A start of -1 is no span."""
        origin = tokens.origins[document]
        first, last = (
            tokens.end.searchsorted(origin + start, "right"),
            tokens.start.searchsorted(origin + end),
        )
        rows = (start >= 0) & (first < last)
        flags = np.where(start < 0, UNREAD, 0).astype(np.uint8)
        named = None if names is None else names[rows]
        flags[rows] = self.of_tokens(tokens, first[rows], last[rows], named, documents)
        return flags

    def inherited(self, documents: Sequence[Document]) -> np.ndarray:
        """The flags that each document gets from its lead-in: those that would hold for one more word."""
        lead_ins = [f"{lead_in(document).rstrip(' :.…')} something" for document in documents]
        tokens, none = tokenize(lead_ins), np.zeros(0, np.int64)
        held = scopes(tokens, table_of(self._rules), none, none, np.full(len(documents), ITEM))
        # The "if" of "patients are excluded if:" does not make its items mere possibilities.
        return held[tokens.document_offsets[1:] - 1] & np.uint8(NEGATED | OTHER | HISTORICAL)

    def of_terms(self, terms: Sequence[str], names: Sequence[str]) -> np.ndarray:
        """The flags that hold in each term, apart from those that its concept's name has too.

        A denial counts only where it covers the name: "Diabetes without complications" is still diabetes.
        """
        count, none = len(terms), np.zeros(0, np.int64)
        tokens = tokenize([*terms, *names])
        held = scopes(tokens, table_of(self._rules), none, none)[:-1]
        anywhere = np.zeros(2 * count, np.uint8)
        np.bitwise_or.at(anywhere, tokens.document, held)
        flags = anywhere[:count] & ~anywhere[count:] & ~np.uint8(NEGATED)
        naming = _naming_tokens(tokens, count)
        covered = np.bincount(tokens.document[naming], held[naming] & NEGATED > 0, count)
        denied = (covered > 0) & (2 * covered >= np.bincount(tokens.document[naming], minlength=count))
        denied |= np.array([bool(_REVERSED_TERM.match(term)) for term in terms], bool)
        flags[denied & ~self.are_denials(names)] |= NEGATED
        unread = foreign(tokens)[:count]
        if unread.any():
            self.note_foreign()
        return np.where(unread, UNREAD, flags)

    def are_denials(self, names: Sequence[str]) -> np.ndarray:
        """Which names hold a denial, as "absent speech" and "HER2 negative" do."""
        if not names:
            return np.zeros(0, bool)
        reversed_ = np.array([bool(_REVERSING_WORD.search(name)) for name in names])
        return denies(tokenize(names), table_of(self._rules)) | reversed_

    def note_foreign(self) -> None:
        if not (self.met_foreign or self.muted):
            log.warning("%s", self.foreign_warning)
        self.met_foreign = True


def _places(documents: Sequence[Document], tokens: Tokens) -> np.ndarray:
    places = np.full(len(tokens.origins) - 1, NOTE)
    places[: len(documents)] = list(map(place_of, documents))
    return places


def _naming_tokens(tokens: Tokens, count: int) -> np.ndarray:
    """The words that each of the first `count` texts shares with its name, or all if it shares none."""
    in_term, telling = tokens.document < count, tokens.flags & FUNCTION == 0
    keys = pair_keys(tokens.document % max(count, 1), np.unique(tokens.keys("stem"), return_inverse=True)[1])
    shared = in_term & telling & np.isin(keys, keys[~in_term])
    shares_none = np.bincount(tokens.document[shared], minlength=2 * count) == 0
    return (shared | in_term & telling & shares_none[tokens.document]).nonzero()[0]


def attributes_of(flags: int) -> dict[str, str]:
    values = {} if flags & UNREAD else {name: usual for name, (usual, _) in _VALUES.items()}
    for name, (_, others) in _VALUES.items():
        for flag in filter(flags.__and__, others):
            values[name] = others[flag]
    return values


_ATTRIBUTES = {
    name: np.array([attributes_of(flags).get(name, "") for flags in range(2 * UNREAD)], object)
    for name in _VALUES
}
_NEGATIONS = np.array(
    [bool(flags & NEGATED) or (None if flags & UNREAD else False) for flags in range(2 * UNREAD)]
)


def negations(flags: np.ndarray) -> list[bool | None]:
    return _NEGATIONS[flags].tolist()


def context_columns(flags: np.ndarray) -> dict[str, list[Any]]:
    """The fields of annotations that these flags fill, with a value for each mention."""
    attributes = {name: values[flags].tolist() for name, values in _ATTRIBUTES.items()}
    return {"negated": negations(flags), **attributes}


def flags_of(attributes: Mapping[str, object]) -> int:
    if not attributes:
        return 0
    return sum(
        flag
        for name, (_, others) in _VALUES.items()
        for flag, value in others.items()
        if attributes.get(name) == value
    )
