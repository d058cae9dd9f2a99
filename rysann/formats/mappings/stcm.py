"""The table source_to_concept_map of the OMOP Common Data Model 5.4."""

import csv
import logging
import re
from collections.abc import Mapping
from typing import TextIO

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.formats.mappings.links import Claim, Link, Results, go_together, is_for_whole_term, links, tidy
from rysann.formats.reading import counted
from rysann.formats.tables.delimited import as_text

COLUMNS = (
    *("source_code", "source_concept_id", "source_vocabulary_id", "source_code_description"),
    *("target_concept_id", "target_vocabulary_id", "valid_start_date", "valid_end_date", "invalid_reason"),
)
# An OMOP concept's types are its domain, and last its vocabulary, as in vocabulary:SNOMED.
VOCABULARY_TYPE = "vocabulary:"
_CODE_LENGTH, _DESCRIPTION_LENGTH = 50, 255
_ALWAYS_VALID = ("1970-01-01", "2099-12-31", "")
_NAMED = 20
# Databases join on a code, so it takes no apostrophe. One such as -1 or +ve can call nothing, and may stay.
_FORMULA = re.compile(r"[=@]|[+-].*[(!|]", re.DOTALL)
_SAID = {"other person": "another person's", "historical": "in the past", "possible": "only suspected"}
log = logging.getLogger("rysann")


def write(out: TextIO, results: Results, threshold: float, prefix_iris: Mapping[str, str]) -> None:
    """Each row that a code has makes a record for each patient, so guesses and mentions are left out."""
    table = csv.writer(out, lineterminator="\n")
    table.writerow(COLUMNS)
    left_out: dict[str, list[str]] = {}
    for document, found in links(results, threshold):
        if foreign := [link for link in found if not link.annotation.concept_id.startswith("OMOP:")]:
            concept_id = foreign[0].annotation.concept_id
            raise InputError(
                f"source_to_concept_map needs an OMOP vocabulary, and {concept_id} is of another"
            )
        kept = _for_records(document, found)
        if reason := _reason_to_leave_out(document, found, kept, threshold):
            left_out.setdefault(reason, []).append(document.id)
            continue
        description = as_text(tidy(document.text))[:_DESCRIPTION_LENGTH]
        for link in kept:
            target = link.annotation.concept_id.removeprefix("OMOP:"), _vocabulary_id(link.annotation)
            table.writerow((document.id, 0, _source_vocabulary(link), description, *target, *_ALWAYS_VALID))
    for reason, ids in left_out.items():
        named = ", ".join(ids[:_NAMED]) + (f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else "")
        log.warning("Left out of source_to_concept_map, %s %s: %s", counted(len(ids), "item"), reason, named)


def _for_records(document: Document, found: list[Link]) -> list[Link]:
    """The confirmed concepts, or else a whole term's likeliest one, with those that belong to it."""
    if confirmed := [link for link in found if link.confirmed]:
        return confirmed
    whole = (link for link in found if is_for_whole_term(document, link.annotation))
    likely = [link for link in whole if link.claim is not Claim.GUESS]
    return likely[:1] + [link for link in likely[1:] if go_together(link.annotation, likely[0].annotation)]


def _reason_to_leave_out(document: Document, found: list[Link], kept: list[Link], threshold: float) -> str:
    """An item goes in whole or not at all, since one of its concepts alone may say something else."""
    if not found:
        return "with no concept"
    if not any(link.confirmed or is_for_whole_term(document, link.annotation) for link in found):
        return "with only unconfirmed mentions (rysann map gives a whole term one concept)"
    if not kept:
        return f"with no concept at a probability of {threshold:g} or more"
    for link in kept:
        # The past is what a history's value is meant to be.
        marks = [mark for mark in link.context if (link.claim, mark) != (Claim.VALUE, "historical")]
        if marks:
            return f"whose concept is {_SAID.get(marks[-1], marks[-1])}"
    if _FORMULA.match(document.id):
        return "whose source_code a spreadsheet would run as a formula (give the term another id)"
    return f"with an id of over {_CODE_LENGTH} characters" if len(document.id) > _CODE_LENGTH else ""


def _source_vocabulary(link: Link) -> str:
    """The table has no column for a value, so values have a source vocabulary of their own."""
    if link.claim is Claim.VALUE:
        return "rysann-value"
    return "rysann-reviewed" if link.confirmed else "rysann-machine-made"


def _vocabulary_id(found: Annotation) -> str:
    return found.types[-1].removeprefix(VOCABULARY_TYPE) if found.types else "None"
