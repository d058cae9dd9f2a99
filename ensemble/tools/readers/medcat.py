"""What MedCAT's `get_entities` returns, as JSON or as printed, and its service's responses."""

from collections.abc import Iterator
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, number, span
from ensemble.tools.readers.structured import has_keys, results, values

# Tasks and their values are each model's own. Those not listed here say nothing about negation.
_PRESENCE = {"affirmed": False, "confirmed": False, "true": False, "negated": True, "false": True}
_NEGATION = {"negated": True, "true": True, "yes": True, "not negated": False, "false": False, "no": False}
_TASKS = {"status": _PRESENCE, "presence": _PRESENCE, "negation": _NEGATION, "negated": _NEGATION}


def _is_result(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    bare_entities = all(isinstance(item, dict) and "cui" in item for item in value.values())
    return bare_entities or "entities" in value or "annotations" in value


def _mention(entity: Any) -> Mention:
    if isinstance(entity, str):  # only_cui=True
        return Mention((), "", entity)
    flags = (
        _TASKS.get(task.lower(), {}).get(str(answer["value"]).lower().replace("_", " "))
        for task, answer in (entity.get("meta_anns") or {}).items()
    )
    negated = next((flag for flag in flags if flag is not None), None)
    parts = span(entity["start"], entity["end"])
    return Mention(parts, entity.get("source_value", ""), str(entity["cui"]), number(entity["acc"]), negated)


def _read(source: Source) -> Iterator[Record]:
    for value in values(source):
        response = value["result"] if isinstance(value, dict) and "result" in value else value
        for doc_id, result in results(response, _is_result):
            entities = result.get("annotations", result)
            if isinstance(entities, dict):
                entities = entities.get("entities", entities)
            found = entities.values() if isinstance(entities, dict) else entities
            yield Record(doc_id, [_mention(entity) for entity in found], result.get("text") or "")


def _recognises(source: Source) -> bool:
    return _HAS_ENTITY(source) or (_HAS_ENTITIES(source) and _HAS_TOKENS(source))


_HAS_ENTITY = has_keys("source_value", "medcat_info")
_HAS_ENTITIES, _HAS_TOKENS = has_keys("entities"), has_keys("tokens")
ENTITIES = Reader("MedCAT", _recognises, _read, "accuracy, up to 1", knows_negation=True)
