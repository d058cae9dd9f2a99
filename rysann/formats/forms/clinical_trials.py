"""ClinicalTrials.gov studies, split into single inclusion and exclusion criteria."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats.reading import Entries, Options, plain_text
from rysann.formats.source import Source
from rysann.formats.tables.table import Table

STUDY = ("nct_id", "NCT Number")
CRITERIA = ("eligibility_criteria", "criteria")
COLUMNS = (*STUDY, *CRITERIA)
BULLET = re.compile(
    r"(?:(?:\\?[-*]|o)\s+|\\[-*](?=[A-Za-z])|[•·▪]\s*|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})\\?[.)]\s+)+"
)
HEADING = re.compile(
    r"\W{0,4}(?:[\w/'-]+ ){0,3}?(non-? ?inclusion|inclusion|exclusion)s?"
    r"(?: criteri(?:a|on)(?: (?:for|of|in) [^:.]{1,60}| ?\([^:]{1,60}\))?)?[ *]*(?::[ *]*|$)",
    re.IGNORECASE,
)
ESCAPE = re.compile(r"\\([^\w\s]|_)")
log = logging.getLogger("rysann")


def holds(table: Table) -> bool:
    return table.column(*STUDY) is not None and table.column(*CRITERIA) is not None


def read(table: Table, options: Options) -> Entries:
    study, text = table.require(*STUDY), table.require(*CRITERIA)
    for line, cells in table.rows:
        if not cells[study]:
            options.skip(InputError("the study has no NCT number", table.path, line))
            continue
        for document in _documents(cells[study], cells[text]):
            yield line, document


def read_study(study: dict[str, Any], source: Source, line: int | None) -> Iterator[Document]:
    """A study as version 2 of the API gives it."""
    try:
        protocol = study["protocolSection"]
        number = protocol["identificationModule"]["nctId"]
        text = protocol.get("eligibilityModule", {}).get("eligibilityCriteria") or ""
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError("the study has no protocolSection with an nctId", source.path, line) from error
    return _documents(str(number), str(text))


def _documents(study: str, text: str) -> Iterator[Document]:
    counts: Counter[str] = Counter()
    for kind, criterion in split_criteria(text):
        counts[kind] += 1
        yield Document(f"{study}:{kind}.{counts[kind]}", criterion, study)
    if not counts:
        log.warning("study %s has no eligibility criteria", study)


def split_criteria(text: str) -> list[tuple[str, str]]:
    """Each criterion after I (inclusion), E (exclusion) or C (under neither heading)."""
    criteria: list[tuple[str, list[str]]] = []
    kind, open_at = "C", None
    lines = text.splitlines()
    # The registry's older exports wrap their lines, and indent every one.
    wrapped = all(line[:1].isspace() for line in lines[1:] if line)
    for line in lines:
        body, indent = plain_text(line), len(line) - len(line.lstrip())
        bullet = BULLET.match(body)
        hanging = open_at is not None and indent > open_at
        if bullet and wrapped and hanging:  # A wrapped line that happens to start with "2. " or "- ".
            bullet = None if len(criteria[-1][1][-1]) > 60 else bullet
        body = body[bullet.end() :] if bullet else body
        heading = None if hanging and not bullet else HEADING.match(body)
        if heading and (heading.end() == len(body) or "criteri" in heading[0].lower()):
            kind, open_at = "I" if heading[1].lower() == "inclusion" else "E", None
            body = body[heading.end() :]
        if not body:
            open_at = None
        elif open_at is not None and not bullet and (wrapped or hanging or body[0].islower()):
            criteria[-1][1].append(body)
        else:
            criteria.append((kind, [body]))
            open_at = indent
    return [(kind, " ".join(ESCAPE.sub(r"\1", " ".join(parts)).split())) for kind, parts in criteria]
