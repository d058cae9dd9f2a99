"""Models of formats 1 and 2, which held their labelled documents as text, in the terms of format 3."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ensemble.members.examples import LabelledExamples
from ensemble.members.reuse.learning import learn_examples
from ensemble.precedents.store import PrecedentStore, training_precedents
from ensemble.scoring.combiner import TERM_COLUMN
from rysann.documents import Document

Get = Callable[[str], np.ndarray]


def old_members(header: Mapping[str, Any]) -> tuple[str, ...]:
    """A model of terms found typed ids without the member that now does."""
    members = header["members"]
    if members and _ranks_terms(header["combiner"]):
        return tuple(dict.fromkeys([*members, "shorthand"]))
    return tuple(members)


def old_examples(combiner: Mapping[str, Any], get: Get) -> LabelledExamples | None:
    memory = combiner["memory"]
    if not memory or _ranks_terms(combiner):
        return None
    labels = [
        (number, memory["ids"][id], start, end) for number, id, start, end in get(memory["labels"]).tolist()
    ]
    return learn_examples(_documents(memory, get), labels, index=None)


def old_precedents(combiner: Mapping[str, Any], get: Get) -> PrecedentStore | None:
    memory = combiner["memory"]
    if memory and _ranks_terms(combiner):  # The place for a form held the term's question.
        return training_precedents(
            [replace(term, form="", parent=term.form) for term in _documents(memory, get)]
        )
    # Only a combiner that was trained on whole documents has the columns of reuse.
    return training_precedents(_documents(memory, get)) if memory and "ridge" in combiner["columns"] else None


def _documents(memory: Mapping[str, Any], get: Get) -> list[Document]:
    concepts: list[list[str]] = [[] for _ in memory["texts"]]
    for number, id, _, _ in get(memory["labels"]).tolist():
        concepts[number].append(memory["ids"][id])
    return [Document("", *fields) for fields in zip(memory["texts"], memory["forms"], concepts, strict=True)]


def _ranks_terms(combiner: Mapping[str, Any]) -> bool:
    return any(name.startswith(TERM_COLUMN) for name in combiner["columns"])
