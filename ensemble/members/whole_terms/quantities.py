"""The kind of quantity that a unit measures, or that a name speaks of: mass or moles, count or share."""

import re
from functools import lru_cache
from typing import NamedTuple

from rysann.documents import Document
from rysann.text.measures import lone_units
from rysann.text.units import read_unit


class Quantity(NamedTuple):
    """`words` are how names put it. `kinds` are those of its units, and `name` finds it in a name."""

    words: str
    kinds: tuple[str, ...]
    name: str


# The first that matches a name counts. The patterns cover the habits of LOINC, SNOMED CT and NCIt alike.
QUANTITIES = (
    Quantity(
        "fraction", ("fraction", "mass/mass"), r"%|/100\b|\.total\b|/normal|\b(?:ratio|fraction|percent)"
    ),
    Quantity("rate", ("mass/time", "substance/time", "volume/time"), r"/time|\brate\b|clearance"),
    Quantity("number per area", ("count/field",), r"/area|/[hl]pf"),
    Quantity("mass per volume", ("mass/volume",), r"mass/vol|mass concentration"),
    Quantity(
        "moles per volume", ("substance/volume", "osmoles/mass"), r"moles/|substance concentration|osmolal"
    ),
    Quantity("units per volume", ("activity/volume", "activity"), r"(?:units|activity)/vol|catalytic"),
    Quantity("number per volume", ("count/volume",), r"#|\babsolute\b|(?<!automated )(?<!manual )\bcount\b"),
    Quantity("pressure", ("pressure",), r"pressure"),
    Quantity("time", ("time",), r"\btime\b"),
    Quantity("titer", (), r"\btit(?:er|re)\b"),
    Quantity("presence", (), r"\b(?:presence|identified|qualitative|pos/neg)\b"),
)
UNKNOWN = len(QUANTITIES)
_BY_KIND = {kind: number for number, quantity in enumerate(QUANTITIES) for kind in quantity.kinds}
_IN_NAMES = [re.compile(quantity.name, re.IGNORECASE) for quantity in QUANTITIES]
_MAY_HOLD_UNIT = re.compile(r"[/%#(\[]")
_MARK_IN_TERM = re.compile(r"^[%#]|[%#]$")


def quantity_of_term(term: Document) -> int:
    """A place in QUANTITIES, or UNKNOWN. The unit may also stand in the term, as in "Eosinophils (%)"."""
    # A table may list the units that a test has had, with bars between them.
    if not (term.unit or term.specimen or _MAY_HOLD_UNIT.search(term.text)):
        return UNKNOWN
    written = term.unit.split("|") if term.unit else [span.unit for span in lone_units(term.text)]
    for unit in filter(None, map(read_unit, written)):
        if unit.kind in _BY_KIND:
            return _BY_KIND[unit.kind]
    # Words may say it too, as the unit "Ratio" and the test "Absolute neutrophils" do.
    is_test = term.specimen or term.unit or _MARK_IN_TERM.search(term.text)
    return quantity_of_name(f"{term.text} {term.unit}") if is_test else UNKNOWN


@lru_cache(1 << 16)
def quantity_of_name(name: str) -> int:
    return next((number for number, pattern in enumerate(_IN_NAMES) if pattern.search(name)), UNKNOWN)
