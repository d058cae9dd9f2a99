"""The table source_to_concept_map of the OMOP Common Data Model 5.4."""

import csv
import logging
from typing import TextIO

from rysann.documents import Annotation
from rysann.errors import InputError
from rysann.formats.mappings.links import Claim, Link, Results, links, tidy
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
log = logging.getLogger("rysann")


def write(out: TextIO, results: Results, threshold: float) -> None:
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
        kept = [link for link in found if link.confirmed]
        kept = kept or [link for link in found if link.claim in (Claim.SAME, Claim.CLOSE)][:1]
        if len(document.id) > _CODE_LENGTH or not kept:
            left_out.setdefault(_reason(found, kept, threshold), []).append(document.id)
            continue
        for link in kept:
            description = as_text(tidy(document.text))[:_DESCRIPTION_LENGTH]
            source = (
                document.id,
                0,
                "rysann-reviewed" if link.confirmed else "rysann-machine-made",
                description,
            )
            target = link.annotation.concept_id.removeprefix("OMOP:"), _vocabulary_id(link.annotation)
            table.writerow((*source, *target, *_ALWAYS_VALID))
    for reason, ids in left_out.items():
        named = ", ".join(ids[:_NAMED]) + (f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else "")
        log.warning("Left out of source_to_concept_map, %s %s: %s", counted(len(ids), "item"), reason, named)


def _reason(found: list[Link], kept: list[Link], threshold: float) -> str:
    if kept:
        return f"with an id of over {_CODE_LENGTH} characters"
    if not found:
        return "with no concept"
    if found[0].claim is Claim.MENTION:
        return "with only unconfirmed mentions (rysann map gives a whole term one concept)"
    if found[0].annotation.negated:
        return "whose concept is negated"
    return f"with no concept at a probability of {threshold:g} or more"


def _vocabulary_id(found: Annotation) -> str:
    return found.types[-1].removeprefix(VOCABULARY_TYPE) if found.types else "None"
