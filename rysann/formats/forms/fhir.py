"""FHIR R4 Questionnaire, alone or in a Bundle: a question is an item, and its codes are in `item.code`."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats.forms import fhir_codings, fhir_items
from rysann.formats.forms.choices import answer_to
from rysann.formats.forms.codes import Code, Revision, code_key, gold
from rysann.formats.forms.fhir_codings import ANSWER_CONCEPT, REJECTED_CONCEPT, code_of, coding_of, extensions
from rysann.formats.forms.fhir_items import Json, Option
from rysann.formats.forms.fhir_text import shown
from rysann.formats.forms.systems import system_named
from rysann.formats.reading import Entries, Options, counted, plain_text
from rysann.formats.source import Source
from rysann.formats.syntax.json_text import Route, array_splices, containers, objects, parse_json
from rysann.formats.syntax.splicing import encode_like, splice

log = logging.getLogger("rysann")


class Question(NamedTuple):
    document: Document
    route: Route  # To the item or choice.
    element: Json
    held: list[tuple[int | None, Code]]  # Each with its index in `code` or `extension`, if it stands there.
    stored: Json | None = None  # For a choice, the Coding that responses store.


class ValueSet(NamedTuple):
    name: str  # Its choices' ids start with this.
    options: list[Option]


def read(source: Source, options: Options) -> Entries:
    wordless = 0
    for question in _questions(parse_json(source.text(), source.path), source, options):
        if question.document.text:
            yield None, question.document
        else:
            wordless += 1
    if wordless:
        log.info("%s: left out %s with only display text, or none", source.path, counted(wordless, "item"))


def _questions(root: Any, source: Source, options: Options) -> Iterator[Question]:
    resources: list[tuple[Route, Any]] = [((), root)]
    if root.get("resourceType") == "Bundle":
        entries = ((("entry", n, "resource"), entry.get("resource")) for n, entry in objects(root, "entry"))
        resources = [(route, resource) for route, resource in entries if isinstance(resource, dict)]
    forms = [(route, each) for route, each in resources if each.get("resourceType") == "Questionnaire"]
    if not forms:
        raise InputError(f"this FHIR {root.get('resourceType')} holds no Questionnaire", source.path)
    if any(link.get("relation") == "next" for _, link in objects(root, "link")):
        source.tell("more pages of this Bundle exist; fetch its next link, and give them as inputs too")
    bundled = _value_sets(
        [pair for pair in resources if pair[1].get("resourceType") == "ValueSet"], "ValueSet/"
    )
    offered: set[str] = set()
    for number, (route, form) in enumerate(forms, 1):
        prefix = f"{form.get('id') or number}:" if len(forms) > 1 else ""
        contained = [((*route, "contained", n), each) for n, each in objects(form, "contained")]
        value_sets = bundled | _value_sets(contained, f"{prefix}#")
        if options.every_code:
            yield from _other_parts(form, route, prefix, value_sets, offered, options)
        yield from _form_questions(form, route, prefix, value_sets, offered, source, options)


def _value_sets(resources: list[tuple[Route, Json]], prefix: str) -> dict[str, ValueSet]:
    """By each way in which an item can refer to them."""
    sets: dict[str, ValueSet] = {}
    for route, resource in resources:
        listed = list(fhir_items.value_set_options(resource, route))
        value_set = ValueSet(f"{prefix}{resource.get('id')}", listed)
        sets |= {f"#{resource.get('id')}": value_set, str(resource.get("url") or value_set.name): value_set}
    return sets


def _form_questions(
    form: Json,
    route: Route,
    prefix: str,
    value_sets: dict[str, ValueSet],
    offered: set[str],
    source: Source,
    options: Options,
) -> Iterator[Question]:
    """A value set's choices are put under the first question that offers them, and noted in `offered`."""
    earlier: dict[str, tuple[str, list[Option]]] = {}
    for item in fhir_items.items(form, route):
        element, held = item.element, _held(item.element)
        name = next((code.name for _, code in held if code.confirmed), "")
        text = "" if fhir_items.type_of(element) == "display" else shown(element, "text") or plain_text(name)
        if text and element.get("linkId") in (None, ""):
            options.skip(InputError(f"the item {text[:40]!r} has no linkId", source.path))
            continue
        own = fhir_items.options_of(item)
        shared = _value_set_of(element, value_sets)
        question = Document(
            f"{prefix}{str(element.get('linkId')).strip()}",
            text or _bare_code(held, options),
            _title(form),
            gold(code for _, code in held),
            parent=item.matrix_heading or fhir_items.follows_from(element, earlier) or item.asked_under,
            section=item.section,
            unit=fhir_items.unit_of(element),
            choices=dict.fromkeys(option.text for option in own + shared.options if option.text),
        )
        earlier[str(element.get("linkId"))] = text, own + shared.options
        yield Question(question, item.route, element, held)
        if options.answers:
            yield from _answers(question, own, options)
        if options.answers and shared.name not in offered:
            offered.add(shared.name)
            yield from _answers(replace(question, id=shared.name), _distinct(shared.options), options)


def _other_parts(
    form: Json,
    route: Route,
    prefix: str,
    value_sets: dict[str, ValueSet],
    offered: set[str],
    options: Options,
) -> Iterator[Question]:
    """The form's own codes, and the choices in the value sets that no item offers."""
    whole = Document(f"{prefix}Questionnaire", _title(form) or "Questionnaire", parent="Questionnaire")
    yield Question(whole, route, form, _held(form))
    used = {_value_set_of(item.element, value_sets).name for item in fhir_items.items(form, route)}
    for name, listed in value_sets.values():
        if name not in offered and name not in used:
            offered.add(name)
            yield from _answers(Document(name, name), _distinct(listed), options)


def _value_set_of(item: Json, value_sets: dict[str, ValueSet]) -> ValueSet:
    """It is empty if the file does not hold it."""
    address, _, _version = str(item.get("answerValueSet")).partition("|")
    return value_sets.get(address, ValueSet("", []))


def _title(form: Json) -> str:
    return str(form.get("title") or form.get("name") or "")


def _distinct(listed: list[Option]) -> list[Option]:
    """A value set that is both composed and expanded lists each choice twice, perhaps once with no text."""
    first: dict[tuple[str, str], Option] = {}
    for option in listed:
        key = str(option.coding["system"]), option.key
        if key not in first or not first[key].text:
            first[key] = option
    return list(first.values())


def _held(element: Json) -> list[tuple[int | None, Code]]:
    return [(n, code) for n, coding in objects(element, "code") if (code := code_of(coding))]


def _bare_code(held: list[tuple[int | None, Code]], options: Options) -> str:
    """What stands for the text of a coded part that has none."""
    return held[0][1].concept_id if held and options.every_code else ""


def _answers(question: Document, listed: list[Option], options: Options) -> Iterator[Question]:
    for option in listed:
        is_standard = system_named(str(option.coding.get("system") or "")) is not None
        is_label = options.every_code or (is_standard and not extensions(option.element, REJECTED_CONCEPT))
        own = code_of(option.coding) if is_label else None
        held: list[tuple[int | None, Code]] = [(None, own)] if own else []
        added = (
            (n, code_of(each.get("valueCoding"))) for n, each in extensions(option.element, ANSWER_CONCEPT)
        )
        held += [(n, code) for n, code in added if code]
        text = option.text or _bare_code(held, options)
        answer = answer_to(question, option.key, text, gold(code for _, code in held))
        yield Question(answer, option.route, option.element, held, option.coding)


def rewrite(source: Source, options: Options, revision: Revision) -> bytes:
    text = source.text()
    root = parse_json(text, source.path)
    extracting = any(f'{name}"' in text for name in fhir_codings.EXTRACTING)
    places, edits = containers(text), []
    for question in _questions(root, source, options):
        if not question.document.text:
            continue
        stays, added = revision.changes(question.document, [code for _, code in question.held])
        gone = [held for held, stay in zip(question.held, stays, strict=True) if not stay]
        if question.stored is None:
            key, (dropped, new) = "code", _item_changes(question, gone, added, extracting)
        else:
            key, (dropped, new) = "extension", _choice_changes(question, gone, added)
        if dropped or new:
            edits += array_splices(text, places, (*question.route, key), dropped, list(map(json.dumps, new)))
    return encode_like(source, text, splice(text, edits))


def _item_changes(
    item: Question, gone: list[tuple[int | None, Code]], added: list[Code], extracting: bool
) -> tuple[set[int], list[Json]]:
    """The indexes to drop from its codes, and the Codings to add."""
    dropped = {n for n, _ in gone if n is not None}
    for n, code in item.held if extracting else ():
        if n is not None and n not in dropped and fhir_codings.needs_extraction_tag(item.element["code"][n]):
            dropped.add(n)
            added = [*added, code]
    return dropped, [coding_of(code, (*item.route, "code"), extracting) for code in added]


def _choice_changes(
    choice: Question, gone: list[tuple[int | None, Code]], added: list[Code]
) -> tuple[set[int], list[Json]]:
    """The indexes to drop from its extensions, and those to add. Its stored value never changes."""
    stored = choice.stored or {}
    dropped, new = {n for n, _ in gone if n is not None}, []
    if any(n is None for n, _ in gone):
        new.append({"url": REJECTED_CONCEPT, "valueCoding": {key: stored[key] for key in ("system", "code")}})
    own, rejections = code_of(stored), extensions(choice.element, REJECTED_CONCEPT)
    for code in added:
        if not (rejections and own and code_key(code.concept_id) == code_key(own.concept_id)):
            coding = coding_of(code, (*choice.route, "extension"), extracting=False)
            new.append({"url": ANSWER_CONCEPT, "valueCoding": coding})
        elif code.confirmed:
            dropped.update(n for n, _ in rejections)
    return dropped, new
