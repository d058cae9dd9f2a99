"""The items of a FHIR Questionnaire, each with what stands around it."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from rysann.formats.forms.fhir_text import shown
from rysann.formats.forms.surroundings import with_answer
from rysann.formats.syntax.json_text import Route, objects

Json = dict[str, Any]
MATRIX = {"table", "htable", "gtable", "atable", "grid"}  # Codes of the itemControl extension.
_TYPES = (
    *("group", "display", "question", "boolean", "decimal", "integer", "date", "datetime", "time", "string"),
    *("text", "url", "choice", "open-choice", "coding", "attachment", "reference", "quantity"),
)
UCUM = "http://unitsofmeasure.org"


class Item(NamedTuple):
    route: Route
    element: Json
    section: str
    matrix_heading: str
    asked_under: str  # The question that it is a sub-item of.


class Option(NamedTuple):
    """An answer choice. `element` can take extensions, and `coding` is what a response stores."""

    route: Route
    element: Json
    key: str
    text: str
    coding: Json


def items(parent: Json, route: Route, section: str = "") -> Iterator[Item]:
    """Depth first. A section is the nearest group that has a text."""
    text, is_group = shown(parent, "text") if "linkId" in parent else "", type_of(parent) == "group"
    section = text if is_group and text else section
    heading = text if is_group and _is_matrix(parent) else ""
    for n, item in objects(parent, "item"):
        yield Item((*route, "item", n), item, section, heading, "" if is_group else text)
        yield from items(item, (*route, "item", n), section)


def type_of(item: Json) -> str:
    """In any case, or with a typo. With no such type, an item with sub-items and no choices is a group."""
    written = str(item.get("type") or "").strip().casefold()
    if known := [written] if written in _TYPES else get_close_matches(written, _TYPES, 1, 0.75):
        return known[0]
    has_choices = item.get("answerOption") or item.get("answerValueSet")
    return "group" if item.get("item") and not has_choices else "question"


def _is_matrix(group: Json) -> bool:
    """A group that is shown as a table, or whose questions all offer the same choices."""
    rows = [row for _, row in objects(group, "item") if type_of(row) != "display"]
    choices = [row.get("answerValueSet") or row.get("answerOption") for row in rows]
    alike = len(rows) > 1 and all(each and each == choices[0] for each in choices)
    return alike or not MATRIX.isdisjoint(_controls(group))


def _controls(item: Json) -> set[str]:
    concepts = _values(item, "itemControl", "valueCodeableConcept")
    return {str(coding.get("code")) for concept in concepts for _, coding in objects(concept, "coding")}


def _values(item: Json, extension: str, key: str) -> list[Json]:
    named = (each for _, each in objects(item, "extension") if str(each.get("url")).endswith(f"-{extension}"))
    return [each[key] for each in named if isinstance(each.get(key), dict)]


def unit_of(item: Json) -> str:
    """Empty if the person who answers chooses among several."""
    codings = _values(item, "unit", "valueCoding") or _values(item, "unitOption", "valueCoding")
    units = [
        str(each["code"]) if each.get("system") == UCUM and each.get("code") else shown(each, "display")
        for each in codings
    ]
    units = units or [
        shown(child, "text") for _, child in objects(item, "item") if "unit" in _controls(child)
    ]
    return units[0] if len(units) == 1 else ""


def options_of(item: Item) -> list[Option]:
    options = []
    for n, option in objects(item.element, "answerOption"):
        coding = option["valueCoding"] if isinstance(option.get("valueCoding"), dict) else {}
        text = shown(coding, "display") or shown(option, "valueString")
        key = str(coding.get("code") or n + 1)
        options.append(Option((*item.route, "answerOption", n), option, key, text, coding))
    return options


def value_set_options(parent: Json, route: Route, system: Any = None) -> Iterator[Option]:
    """Each entry of a value set, whether the set is composed or expanded."""
    system = parent.get("system", system)
    if isinstance(parent.get("code"), str):
        coding = {"system": system, "code": parent["code"], "display": parent.get("display")}
        yield Option(route, parent, parent["code"], shown(parent, "display"), coding)
    for key in ("compose", "expansion"):
        if isinstance(parent.get(key), dict):
            yield from value_set_options(parent[key], (*route, key))
    for key in ("include", "concept", "contains"):
        for n, entry in objects(parent, key):
            yield from value_set_options(entry, (*route, key, n), system)


def follows_from(item: Json, questions: Mapping[str, tuple[str, list[Option]]]) -> str:
    """The last question that `enableWhen` names, with its answer if only one enables the item.

    `questions` holds each one's text and options, by linkId.
    """
    conditions = [each for _, each in objects(item, "enableWhen") if str(each.get("question")) in questions]
    if not conditions:
        return ""
    last = conditions[-1]
    question, options = questions[str(last["question"])]
    if (
        last.get("operator", "=") != "="
        or sum(each["question"] == last["question"] for each in conditions) > 1
    ):
        return question
    coding = last["answerCoding"] if isinstance(last.get("answerCoding"), dict) else {}
    listed = next(
        (option.text for option in options if option.coding.get("code", "") == coding.get("code")), ""
    )
    return question and with_answer(
        question, listed or shown(coding, "display") or shown(last, "answerString")
    )
