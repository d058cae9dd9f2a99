"""The grammar of quantities: "≤ 2.5 × ULN", "18 to 65 years old", "within the last six months".

Each number is read with its unit and the signs beside it. Neighbours then join into ranges. It knows no
concept: `limits.py` gives each quantity to the mentions that it is about.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rysann.text.memory import remembered
from rysann.text.numbers import figures, is_roman, may_have_figures, number_of, plain_number
from rysann.text.signs import sign_after, sign_before
from rysann.text.units import Unit, unit_at

# What a quantity is: a measured value, an age, or a window of time.
VALUE, AGE, WINDOW = "value", "age", "window"
TIME_UNITS = frozenset(["min", "h", "d", "wk", "mo", "a"])
LONGEST_CLAUSE = 2_000  # characters
_NEAR = 50  # characters in which the words before a number are sought

_CLAUSE_END = re.compile(
    r"[.?!;；。•\n](?:(?<=[;；。•])|(?<=\n)(?![a-z])|(?<=[.?!])(?=\s+[^a-z\s])(?<!e\.g.|i\.e.|etc.| vs.))"
)
# Each stands for one character, so offsets stay true.
_PLAIN = str.maketrans("İ＜＞＝≦≧⩽⩾˂˃～–—−‐‑（）\u00a0\u2009\u202f\t", "I<>=≤≥≤≥<>~-----()    ")
_BEFORE_UNIT = re.compile(r"(?:th|st|nd|rd)? ?-? ?(?:(?:consecutive|calendar|full|completed|whole) )?")
_RANGE = re.compile(r"\)? ?(?:-+|~|to|through|until|up to) ?(?:(?:grade|stage|class) )?")
_AND = re.compile(r",? ?(?:and|&) ")
_LISTED = re.compile(r"(?:, ?|,? (?:or|and|and/or) |/)(?:(?:grade|stage|class) )?")
_OTHER_BOUND = re.compile(r" ?,? ?(?:and/or|and|but|or|to|&|-|/)? ?")
_BETWEEN = re.compile(r"\b(?:between|from)\b\D{0,20}$")
_ENCLOSED = re.compile(r" ?(<=?|≤) ?[a-z][^<>≤≥=,;]{0,30}")
_ASKS_FOR_NUMBER = re.compile(
    r"(?:(?:grade|stage|class|level|score|status|scale|category|age)[eds]*(?: of| is)?|:) $"
)
_EXTREME = re.compile(r"m(in|ax)im(?:um|al)(?: [a-z]+){1,3}(?: of|:) $")
_LOOKS_BACK = re.compile(r" [a-z]+ (?:before|prior|preceding)")
_BROKEN_RANGE = re.compile(r" ?(?:-|to|an|- and) ?\d")
_AFTER_AGE = re.compile(
    r"[ -]?(?:of age|old\b|(?:or|and) (?:older|younger)(?: of age)?)|(?<=y)[/.]o\b| ?yo\b"
)
_BEFORE_AGE = re.compile(r"\b(?:age[ds]?|older|younger)\b")
_AGE_LEADS = re.compile(
    r"\b(?:age[ds]?|older|younger)\b(?:\W|\b(?:of|is|be|must|between|from|rang\w+|at \w+))*$"
)
_AGE_ITSELF = re.compile(r"(?i)\bage[ds]?\b")
_FOR_AGE = re.compile(r"(?i)\b(?:old(?:er)?|younger)\b")
_BEFORE_WINDOW = re.compile(r"\b(?:for|since|during|lasting|after)(?: a (?:period|duration) of)? \W?$")
_AFTER_WINDOW = re.compile(r"\)? (?:prior|before|preceding|ago|after|following|since|from|earlier)\b")
# After these, a length of time is the thing's own value, or else an age.
_DURATION = re.compile(
    r"\b(?:expectancy|survival|prognosis|duration|time|interval|stay|gestation|span)\b"
    r"(?: (?:of|is|was|to|must|should|be|period))*\W*$"
)
_OF_PREGNANCY = re.compile(r"\)?['’]? (?:weeks )?(?:of )?(?:gestation|pregnan|amenorrh)")
_PEOPLE = re.compile(
    r"(?:^[\W\d]*|\b(?:(?:wo)?m[ae]n|(?:fe)?males?|adults?|child(?:ren)?|adolescents?|boys|girls|patients?|subjects?"
    r"|participants?|persons?|people|individuals?|volunteers?|elderly|minors?|sex(?:es)?|genders?|be|is|are)\W+)"
    r"(?:(?:between|from|of|with) )?\W*$"
)


class Span(NamedTuple):
    """`kind` is "number", "unit", or "time unit" for one such as "years". `unit` is in UCUM."""

    start: int
    end: int
    kind: str
    unit: str = ""


class Quantity(NamedTuple):
    """`bounds` is as in ">=18 <=65", and empty where it is unclear. `unit` is in UCUM.

    It is `bare` if it has no sign, no range and no words that make it an age or a window.
    """

    start: int
    end: int
    kind: str
    bounds: str
    unit: str
    bare: bool
    parts: tuple[Span, ...]


@dataclass(slots=True)
class _Amount:
    """One number, with the unit and the sign that belong to it."""

    start: int
    end: int
    figure: re.Match[str]
    number: float | None
    unit: Unit | None
    sign: str
    window: bool
    age: bool
    parts: list[Span]


@remembered
def quantities(text: str) -> tuple[Quantity, ...]:
    """The quantities of a text, in order.

    >>> [(each.bounds, each.unit) for each in quantities("ALT ≤ 2.5 × ULN within 14 days")]
    [('<=2.5', '{ULN}'), ('<=14', 'd')]
    """
    if not may_have_figures(text):
        return ()
    return tuple(
        _shifted(quantity, start) if start else quantity
        for start, end in clauses(text)
        for quantity in clause_quantities(text[start:end])
    )


def clauses(text: str) -> Iterator[tuple[int, int]]:
    """The stretches that no quantity reaches out of: sentences, lines and the parts between semicolons."""
    start = 0
    for end in [*(found.end() for found in _CLAUSE_END.finditer(text)), len(text)]:
        while end - start > LONGEST_CLAUSE:
            cut = text.rfind(", ", start, start + LONGEST_CLAUSE) + 1 or start + LONGEST_CLAUSE
            yield start, cut
            start = cut
        yield start, end
        start = end


def _shifted(quantity: Quantity, by: int) -> Quantity:
    start, end, kind, bounds, unit, bare, parts = quantity
    parts = tuple(Span(part.start + by, part.end + by, part.kind, part.unit) for part in parts)
    return Quantity(start + by, end + by, kind, bounds, unit, bare, parts)


@remembered
def clause_quantities(text: str) -> tuple[Quantity, ...]:
    written = text if text.isascii() and "\t" not in text else text.translate(_PLAIN)
    lowered = written.lower()
    amounts = _amounts(written, lowered)
    found, at = [], 0
    while at < len(amounts):
        count, bounds = _joined(lowered, amounts, at)
        if quantity := _quantity(lowered, amounts[at : at + count], bounds):
            found.append(quantity)
        at += count
    return tuple(found)


def age_words(text: str) -> list[tuple[int, int]]:
    """For each age, the words that stand for it: "aged", or the "years old" of "18 to 65 years old"."""
    spans: list[tuple[int, int]] = []
    for quantity in quantities(text):
        if quantity.kind != AGE:
            continue
        named = _AGE_ITSELF.search(text, max(quantity.start - _NEAR, 0), quantity.end)
        units = [(part.start, part.end) for part in quantity.parts if part.unit]
        if named:
            spans.append(named.span())
        elif words := _FOR_AGE.search(text, quantity.start, quantity.end):
            follows_unit = units and units[-1][1] <= words.start()
            spans.append((units[-1][0] if follows_unit else words.start(), words.end()))
        else:
            spans.extend(units[-1:])
    return sorted(set(spans))


def unit_span(start: int, unit: Unit) -> Span:
    is_time = unit.kind in ("time", "count/time")
    return Span(start, unit.end, "time unit" if is_time else "unit", unit.code)


def _amounts(written: str, lowered: str) -> list[_Amount]:
    amounts: list[_Amount] = []
    free = 0
    for figure in figures(lowered):
        if figure.start() >= free and (amount := _amount(written, lowered, figure, free)):
            amounts.append(amount)
            free = amount.end
    return amounts


def _amount(written: str, lowered: str, figure: re.Match[str], free: int) -> _Amount | None:
    start, end = figure.span()
    if figure["roman"] and not is_roman(written, figure):
        return None
    parts = [Span(start, end, "number")] if figure["digits"] or figure["words"] else []
    before = sign_before(lowered, max(free, start - _NEAR), start)
    if not (before or parts or figure["roman"]):
        return None  # "a day", with no sign
    after = sign_after(lowered, end)  # "18 or more years"
    unit_start = _BEFORE_UNIT.match(lowered, after.end if after else end).end()  # type: ignore[union-attr]
    unit = None if figure["roman"] else unit_at(written, unit_start)
    if unit:
        noun = len(unit.name.split()[0]) if unit.counts_things else 0  # "Cigarettes" may be a concept.
        parts.append(unit_span(unit_start + noun, unit))
        end = unit.end
    elif after:
        end = after.end
    elif lowered[end : end + 1].isalpha() and not before:
        return None  # "5FU", "2nd"
    old = _AFTER_AGE.match(lowered, end)
    if not after and (after := sign_after(lowered, end) or old and sign_after(lowered, old.end())):
        end = after.end
    sign = before.sign if before else after.sign if after else _distant_sign(lowered, free, figure)
    number = number_of(figure, counted=bool(unit and unit.code.startswith("/")))
    return _Amount(
        start=before.start if before else start,
        end=max(end, old.end()) if old else end,
        figure=figure,
        number=-number if number and before and before.minus else number,
        unit=unit,
        sign=sign,
        window=bool(before and before.window),
        age=bool(old),
        parts=parts,
    )


def _distant_sign(text: str, free: int, figure: re.Match[str]) -> str:
    """The sign of "age 18+", "in 6 months before" and "a minimum weight of 50 kg"."""
    near = max(free, figure.start() - _NEAR)
    if text.startswith("+", figure.end()) and _BEFORE_AGE.search(text, near, figure.start()):
        return ">="
    if text.endswith(" in ", near, figure.start()) and _LOOKS_BACK.match(text, figure.end()):
        return "<="
    extreme = _EXTREME.search(text, near, figure.start())
    return "" if extreme is None else ">=" if extreme[1] == "in" else "<="


def _joined(text: str, amounts: list[_Amount], at: int) -> tuple[int, list[tuple[str, float | None]]]:
    """How many amounts from this one on make one quantity, and its bounds."""
    first = amounts[at]
    alone = 1, [(first.sign or "=", first.number)]
    if at + 1 == len(amounts):
        return alone
    second = amounts[at + 1]
    between = text[first.end : second.start]
    if len(between) > _NEAR:
        return alone
    if first.sign and second.sign and first.sign[0] != second.sign[0] and _OTHER_BOUND.fullmatch(between):
        pair = [(each.sign, each.number) for each in (first, second)]
        return (2, sorted(pair, reverse=True)) if _comparable(first, second) else alone
    if not first.sign and second.sign[:1] == "<" and (enclosed := _ENCLOSED.fullmatch(between)):
        return 2, [(">" if enclosed[1] == "<" else ">=", first.number), (second.sign, second.number)]
    after_between = _BETWEEN.search(text, max(first.start - _NEAR, 0), first.start)
    if _RANGE.fullmatch(between) or (after_between and _AND.fullmatch(between)):
        if first.sign[:1] == "<":  # "within 2-4 weeks"
            return 2, [(first.sign, second.number)]
        if first.sign and not second.sign and not after_between and "to" not in between:  # "at least 2-3"
            return 2, [(first.sign, first.number)]
        return 2, [(first.sign or ">=", first.number), (second.sign or "<=", second.number)]
    last = at
    while last + 1 < len(amounts) and _listed(text, amounts[last], amounts[last + 1]):
        last += 1
    if last == at:
        return alone
    numbers = [amount.number for amount in amounts[at : last + 1]]
    if first.number is None or numbers != [first.number + step for step in range(len(numbers))]:
        return len(numbers), []
    return len(numbers), [(">=", numbers[0]), ("<=", numbers[-1])]  # "ECOG 0, 1 or 2"


def _comparable(first: _Amount, second: _Amount) -> bool:
    return not (first.unit and second.unit) or first.unit.kind == second.unit.kind


def _listed(text: str, first: _Amount, second: _Amount) -> bool:
    plain = not (first.sign or second.sign or first.unit)
    return plain and bool(_LISTED.fullmatch(text, first.end, second.start))


def _quantity(text: str, amounts: list[_Amount], bounds: list[tuple[str, float | None]]) -> Quantity | None:
    first, last = amounts[0], amounts[-1]
    units = {amount.unit.code for amount in amounts if amount.unit}
    unit, signed = max(units, default=""), any(amount.sign for amount in amounts)
    is_whole = "." not in first.figure[0] and "," not in first.figure[0]
    is_alone = is_whole and len(amounts) == 1 and not (signed or unit or first.age)
    if is_alone and not _ASKS_FOR_NUMBER.search(text, max(first.start - 16, 0), first.start):
        return None  # Most numbers only count something, as in "we studied 12 families".
    is_year = not unit and all(1900 <= (amount.number or 0) < 2100 for amount in amounts) and not signed
    if is_year or (first.window and not unit):  # "between 2000 and 2017", "within one of"
        return None
    kind = _kind(text, amounts, unit)
    if kind == AGE and not unit and any(amount.age for amount in amounts):
        unit = "a"
    numbers = [number for _, number in bounds if number is not None]
    # A value has one unit and no gap, so it cannot hold "6 months to 5 years" or "under 18 or over 65".
    clear = len(numbers) == len(bounds) and len(units) <= 1 and numbers == sorted(numbers)
    clear = clear and not _BROKEN_RANGE.match(text, last.end)
    said = zip(bounds, numbers, strict=False)
    return Quantity(
        start=first.start,
        end=last.end,
        kind=kind,
        bounds=" ".join(sign + plain_number(number) for (sign, _), number in said) if clear else "",
        unit=unit,
        bare=not signed and kind == VALUE and (len(amounts) == 1 or not unit),
        parts=tuple(part for amount in amounts for part in amount.parts),
    )


def _kind(text: str, amounts: list[_Amount], unit: str) -> str:
    first, last = amounts[0], amounts[-1]

    def follows(words: re.Pattern[str]) -> bool:
        return bool(words.search(text, max(first.start - _NEAR, 0), first.start))

    if any(amount.age for amount in amounts):
        return AGE
    if unit and unit not in TIME_UNITS:
        return VALUE
    is_gestation = unit == "wk" and _OF_PREGNANCY.match(text, last.end)
    if unit and follows(_BEFORE_WINDOW) and not is_gestation:
        return WINDOW
    if not first.window and (follows(_AGE_LEADS) or _BEFORE_AGE.search(text, first.start, last.end)):
        return AGE
    if not unit or follows(_DURATION) or is_gestation:
        return VALUE
    if first.window or _AFTER_WINDOW.match(text, last.end):
        return WINDOW
    if unit == "min" or not (len(amounts) > 1 or first.sign):
        return VALUE
    is_of_people = unit == "a" and follows(_PEOPLE) and not text.startswith((" of ", " post"), last.end)
    return AGE if is_of_people else WINDOW
