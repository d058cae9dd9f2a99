"""Any spaCy pipeline whose entities carry ids, such as scispaCy's and medspaCy's. It has its own names."""

import os
import runpy
from collections.abc import Iterable, Iterator
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from typing import Any

from ensemble.tools.live.adapter import Adapter, Annotate, stamp_of
from ensemble.tools.reader import Mention, span
from rysann.errors import InputError
from rysann.vocabulary.vocabulary import Concept

_PIPELINES = "an installed pipeline's name, a saved pipeline's folder, or a .py file that defines nlp"
_NEGATIONS = ("is_negated", "negex")  # medspaCy's and negspaCy's
_ID_KEYS = ("concept_id", "cui")  # in an extension, or in the metadata of a medspaCy rule
_CONTEXT = {
    "is_family": ("experiencer", "other"),
    "is_uncertain": ("certainty", "possible"),
    "is_historical": ("temporality", "historical"),
    "is_hypothetical": ("temporality", "hypothetical"),
}


def _start(concepts: Iterable[Concept], setting: Any) -> Annotate:
    import spacy

    nlp = setting
    if isinstance(setting, str):
        nlp = runpy.run_path(setting).get("nlp") if setting.endswith(".py") else spacy.load(setting)
    if not isinstance(nlp, spacy.Language):
        raise InputError(f"{setting!r:.80} gives no spaCy pipeline; name {_PIPELINES}")
    return lambda texts: map(_mentions, nlp.pipe(texts))


def _mentions(doc: Any) -> Iterator[Mention]:
    # A group of spans may hold anything, such as sections, so a label alone makes no entity there.
    grouped = ((entity, "") for group in doc.spans.values() for entity in group)
    for entity, label in chain(((entity, entity.label_) for entity in doc.ents), grouped):
        said = [flag for name in _NEGATIONS if (flag := getattr(entity._, name, None)) is not None]
        context = tuple(pair for name, pair in _CONTEXT.items() if getattr(entity._, name, None))
        place, negated = span(entity.start_char, entity.end_char), any(said) if said else None
        for concept_id, score in _links(entity, label):
            yield Mention(place, entity.text, concept_id, score, negated, context=context)


def _links(entity: Any, label: str) -> list[tuple[str, float]]:
    """From scispaCy's linker, medspaCy's QuickUMLS, spaCy's own linker or rulers, or else the label."""
    if linked := getattr(entity._, "kb_ents", None):
        return linked
    if matches := getattr(entity._, "umls_matches", None):
        return [(match.cui, match.similarity) for match in matches]
    if entity.kb_id_ == "NIL":
        return []
    rule = getattr(getattr(entity._, "target_rule", None), "metadata", None) or {}
    named = (str(id) for key in _ID_KEYS if (id := rule.get(key) or getattr(entity._, key, None)))
    # A label such as DISEASE is a type, and an id has a digit.
    concept_id = entity.kb_id_ or entity.id_ or next(named, "") or label * any(map(str.isdigit, label))
    return [(concept_id, 1.0)]


def _stamp(setting: Any) -> str:
    if not setting:
        raise InputError(f"give spaCy's pipeline, as in --live spacy=PIPELINE: {_PIPELINES}")
    if not isinstance(setting, str):
        return stamp_of(setting)
    if os.path.exists(setting):
        # A script may read its rules from anywhere.
        return stamp_of(None if setting.endswith(".py") else setting)
    try:
        return f"{setting} {version(setting)}"
    except PackageNotFoundError:
        raise InputError(f"there is no spaCy pipeline {setting!r}; name {_PIPELINES}") from None


ADAPTER = Adapter(_start, None, ("spacy",), _stamp)
