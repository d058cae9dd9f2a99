"""Names that stand for several concepts together, as OMOP's `Maps to` and `Maps to value` give them.

Such a name belongs to one of its concepts, which the members find and the scorer judges as any other.
The rest join it here, once it is accepted.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from rysann.documents import VALUE, Annotation, marks_of
from rysann.text.context.reader import ContextReader, context_columns
from rysann.vocabulary.index import SEPARATOR, Index, string_keys
from rysann.vocabulary.vocabulary import concept_numbers, rows_of

IN_PART = "coded in part"  # The rule of a concept whose name had others, which a person left out.
_UNMARKED = Annotation("", None, None, "", "")


class Part(NamedTuple):
    id: str
    name: str
    types: tuple[str, ...]
    is_value: bool


def with_all_parts(
    annotations: list[Annotation],
    index: Index,
    context: ContextReader,
    spares: Callable[[np.ndarray], np.ndarray],
) -> list[Annotation]:
    """Each annotation of such a name becomes one for each concept that `spares` allows, on the same span."""
    if not has_combinations(index):
        return annotations
    combined = parts_of(
        index,
        concept_numbers(index, [found.concept_id for found in annotations]),
        [found.text for found in annotations],
        [found.matched_name for found in annotations],
    )
    scores = {(found.doc_id, found.start, found.end, found.concept_id): found.score for found in annotations}
    completed = []
    for place, found in enumerate(annotations):
        if not (parts := combined.get(place)):
            completed.append(found)
            continue
        lead, *rest = parts[:1] if found.rule == IN_PART else parts
        own = [(lead, found)]
        allowed = spares(concept_numbers(index, [part.id for part in rest]))
        for part, is_allowed in zip(rest, allowed, strict=True):
            is_given = scores.get((found.doc_id, found.start, found.end, part.id), -1) >= found.score
            if is_allowed and not is_given:
                other = found._replace(concept_id=part.id, name=part.name, types=part.types, runners_up=())
                own.append((part, other))
        completed += [each for part, each in own if not part.is_value]
        completed += [_as_value(each, parts, context) for part, each in own if part.is_value]
    return completed


def has_combinations(index: Index) -> bool:
    return "combinations.keys" in index.header["arrays"]


def parts_of(
    index: Index, concepts: np.ndarray, texts: Sequence[str], names: Sequence[str]
) -> dict[int, list[Part]]:
    """By the place of each match whose text or name stands for several concepts, and its own comes first."""
    known = combinations_named(index, {*texts, *names})
    found = {
        place: parts
        for place, (text, name) in enumerate(zip(texts, names, strict=True))
        if (parts := known.get(text) or known.get(name))
    }
    leads = concept_numbers(index, [parts[0].id for parts in found.values()])
    return {
        place: found[place] for place, lead in zip(found, leads, strict=True) if concepts[place] == lead >= 0
    }


def are_combined(index: Index, names: np.ndarray) -> np.ndarray:
    """Which of these rows of the index's names stand for several concepts. -1 is no name."""
    combined = np.zeros(len(names), bool)
    if has_combinations(index):
        named = np.flatnonzero(names >= 0)
        offsets, text = index.gather("name.text", names[named])
        combined[named] = index.find("combinations", string_keys(offsets, text)) >= 0
    return combined


def combinations_named(index: Index, keys: Collection[str]) -> dict[str, list[Part]]:
    """The parts of those names and ids that have some."""
    if not has_combinations(index):
        return {}
    asked = list(keys)
    places, rows = rows_of(index, "combinations", asked)
    known = {}
    for place, card in zip(places.tolist(), index.strings("combinations.card", rows), strict=True):
        fields = card.split(SEPARATOR)
        known[asked[place]] = [
            Part(id, name, tuple(filter(None, types.split("|"))), is_value == "true")
            for id, name, types, is_value in zip(*(fields[at::4] for at in range(4)), strict=True)
        ]
    return known


def value_flags(value: str, matched_name: str, parts: list[Part], context: ContextReader) -> np.ndarray:
    """The asthma in a family history of asthma is a relative's, though the history is the patient's."""
    wordings = [matched_name, *(part.name for part in parts if not part.is_value)]
    return np.bitwise_or.reduce(context.of_terms(wordings, [value] * len(wordings)), keepdims=True)


def _as_value(found: Annotation, parts: list[Part], context: ContextReader) -> Annotation:
    flags = value_flags(found.name, found.matched_name, parts, context)
    for field, (value,) in context_columns(flags).items():
        if marks_of(_UNMARKED._replace(**{field: value})):
            found = found._replace(**{field: value})
    return found._replace(role=VALUE)
