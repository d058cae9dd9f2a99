"""Negation alone, for spans of one text."""

from collections.abc import Sequence

import numpy as np

from rysann.text.context.reader import ContextReader, negations


def negated(text: str, spans: Sequence[tuple[int, int]]) -> list[bool | None]:
    """Whether each span is negated, or None if the text is not English.

    >>> negated("No rash, but fever", [(3, 7), (13, 18)])
    [True, False]
    """
    start, end = np.array(spans, np.int64).reshape(-1, 2).T
    return negations(ContextReader().of_spans([text], np.zeros(len(start), np.int64), start, end))
