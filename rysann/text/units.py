"""Units of measure as people write them, and their codes in UCUM: "mEq/liter" is meq/L.

UCUM's libraries read only codes that are valid already, so the spellings are listed here.
"""

import re
from functools import lru_cache
from typing import NamedTuple


class _Atom(NamedTuple):
    code: str
    name: str
    kind: str


class _Factor(NamedTuple):
    """A part of a unit, such as the "1.73 m2" of mL/min/1.73 m2. The first of "/min" has no code."""

    code: str
    name: str
    kind: str
    end: int


_PREFIXES = {"k": "kilo", "d": "deci", "c": "centi", "m": "milli", "u": "micro", "n": "nano", "p": "pico"}
_PREFIXES |= {"f": "femto", "M": "mega", "G": "giga"}
# A unit's code, its kind, the prefixes that medicine gives it, and its spellings. The first is its name.
_METRIC = (
    ("g", "mass", "kmunpf", "gram|g|gm|gr|gramme"),
    ("L", "volume", "dcmunpf", "liter|L|l|litre"),
    ("m", "length", "kcmun", "meter|m|metre"),
    ("s", "time", "m", "second|s|sec"),
    ("mol", "substance", "munpf", "mole|mol"),
    ("eq", "substance", "mu", "equivalent|Eq|eq"),
    ("osm", "osmoles", "m", "osmole|Osm|osm|osmol"),
    ("kat", "activity", "mun", "katal|kat"),
    ("U", "activity", "kmu", "unit|U|u"),
    ("[IU]", "activity", "kmuM", "international unit|IU|iu|UI"),
    ("Hz", "frequency", "kM", "hertz|Hz"),
    ("Pa", "pressure", "k", "pascal|Pa"),
    ("Gy", "dose", "cm", "gray|Gy"),
    ("Sv", "dose", "mu", "sievert|Sv"),
    ("Bq", "radioactivity", "kMG", "becquerel|Bq"),
    ("Ci", "radioactivity", "mu", "curie|Ci"),
    ("V", "voltage", "kmu", "volt|V"),
    ("J", "energy", "km", "joule|J"),
    ("cal", "energy", "k", "calorie|cal"),
    ("W", "power", "m", "watt|W"),
)
_OTHER = (
    ("min", "time", "minute|min"),
    ("h", "time", "hour|h|hr"),
    ("d", "time", "day|d"),
    ("wk", "time", "week|wk"),
    ("mo", "time", "month|mo|mth"),
    ("a", "time", "year|yr|y"),
    ("%", "fraction", "percent|%|per cent"),
    ("[ppm]", "fraction", "part per million|ppm"),
    ("[lb_av]", "mass", "pound|lb"),
    ("[oz_av]", "mass", "ounce|oz"),
    ("kg", "mass", "kilogram|kilo"),
    ("[in_i]", "length", "inch|inches"),
    ("[ft_i]", "length", "foot|feet|ft"),
    ("[mi_i]", "length", "mile"),
    ("um", "length", "micrometer|micron"),
    ("cm3", "volume", "cubic centimeter|cc|ccm"),
    ("mm3", "volume", "cubic millimeter|cmm|cumm"),
    ("mg/dL", "mass/volume", "milligram per deciliter|mg%"),
    ("mmol/L", "substance/volume", "millimolar|mM"),
    ("umol/L", "substance/volume", "micromolar|uM|µM|μM"),
    ("nmol/L", "substance/volume", "nanomolar|nM"),
    ("mm[Hg]", "pressure", "millimeter of mercury|mmHg|mm Hg|mm/Hg|mm of Hg|torr"),
    ("cm[H2O]", "pressure", "centimeter of water|cmH2O|cm H2O|cm H20|cmH20"),
    ("Cel", "temperature", "degree Celsius|degrees Celsius|degrees C|deg C|Celsius|Cel|°C|° C|ºC|˚C|℃"),
    ("[degF]", "temperature", "degree Fahrenheit|degrees Fahrenheit|degrees F|deg F|Fahrenheit|°F|° F|ºF|℉"),
    ("deg", "angle", "degree|deg|°|º"),
    ("dB", "level", "decibel|dB"),
    ("[diop]", "refraction", "diopter|dioptre"),
    ("/min", "count/time", "beats per minute|bpm"),
    ("[CFU]", "count", "colony forming unit|CFU"),
    ("[HPF]", "field", "high powered field|high power field|hpf"),
    ("[LPF]", "field", "low powered field|low power field|lpf"),
    ("{pack-years}", "count", "pack year|pack-year|packyear"),
    ("{percentile}", "rank", "percentile|centile"),
)
# These count only before a slash, as in K/uL.
_COUNTS = {"#": "", "cell": "", "cells": "", "beats": "", "breaths": "", "times": "", "x": ""}
_COUNTS |= {"k": "10*3", "thousand": "10*3", "million": "10*6", "mill": "10*6"}
# A form may give its units in UCUM already. Without their brackets, most codes are common spellings.
_UCUM_SPELLINGS = {"lb_av": "lb", "oz_av": "oz", "in_i": "inch", "ft_i": "ft", "degF": "°F", "_m2": " m2"}
_UCUM_SPELLINGS |= {"(24.h)": "24h", "[iU]": "IU", "[diop]": "diopter"}
_POWERS = "thousand|ten thousand|hundred thousand|million|ten million|hundred million|billion|ten billion"
_POWER_NAMES = dict(enumerate([*_POWERS.split("|"), "hundred billion", "trillion"], 3))


def _spellings() -> dict[str, _Atom]:
    atoms = {}
    for code, kind, prefixes, spellings in _METRIC:
        name = spellings.split("|")[0]
        for spelling in spellings.split("|"):
            atoms[spelling] = _Atom(code, name, kind)
            for prefix in prefixes:
                ways = [prefix, _PREFIXES[prefix], *(["µ", "μ", "mc"] if prefix == "u" else [])]
                for way in ways:
                    atoms[way + spelling] = _Atom(prefix + code, _PREFIXES[prefix] + name, kind)
    for code, kind, spellings in _OTHER:
        atoms |= dict.fromkeys(spellings.split("|"), _Atom(code, spellings.split("|")[0], kind))
    return {f"{spelling}s": atom for spelling, atom in atoms.items() if len(spelling) > 1} | atoms


_EXACT = _spellings()
# Letter case is forgiven, except in a single letter and in what is also a common word or acronym.
_ANY_CASE = {spelling.lower(): atom for spelling, atom in reversed(_EXACT.items()) if len(spelling) > 1}
_ANY_CASE |= {spelling: atom for spelling, atom in _EXACT.items() if spelling.islower() and len(spelling) > 1}
for _word in ("pa", "ci", "ui", "mv", "uv", "cis", "pas", "mus", "uis"):
    del _ANY_CASE[_word]
_ANY_CASE["miu"] = _EXACT["mIU"]

_NOT_ONE_WORD = sorted((each for each in _ANY_CASE if not each.isalpha()), key=len, reverse=True)
_FACTOR = re.compile(
    rf"""(?P<count>\d+(?:[.,]\d+)?\ ?)?
    (?:(?P<square>square|sq\.?)\ ?|(?P<cubic>cubic|cu\.?)\ )?
    (?P<word>(?:{"|".join(map(re.escape, _NOT_ONE_WORD))})(?![a-z])|[^\W\d_²³]+|[%°º℃℉\#])
    (?:(?<=m)\^?(?P<exponent>[-⁻]?[23²³])(?![.,]?\d))?(?![^\W_²³])""",
    re.IGNORECASE | re.VERBOSE,
)
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
# A power that lost its raised type, as in "x 109/L", is known by the sign before it and the slash after it.
_POWER = re.compile(
    r"""(?:[x×*]\ ?)?10\ ?(?:(?:\^|\*\*?|e(?=\d))\ ?(-?\d\d?)(?!\d)|(⁻?[⁰¹²³⁴-⁹]+))\ ?
    |[x×*]\ ?10\ ?\(?([3-9]|12)\)?\ ?(?=/|per\b|cells)""",
    re.IGNORECASE | re.VERBOSE,
)
_PER = re.compile(r" ?/ ?| ?\bper | an? (?=(?:hour|day|week|month|year)\b)", re.IGNORECASE)
_TIMES = re.compile(r"[*·∙.](?=[^\W\d_])")
_NORMAL_LIMIT = re.compile(
    r"""(?:(?:[x×*]|times|-?fold)\ ?)?(?:(?:of|the|above|over|institution(?:al|'s)?|local|laboratory)\ )*\(?
    (?:(?P<upper>i?uln|unl|upper\ (?:limits?\ of\ (?:the\ )?normal(?:\ range|\ values?)?|normal\ limits?
        |reference\ limits?|limits?\ normal)|normal\ upper\ limits?)
    |i?lln|lower\ (?:limits?\ of\ (?:the\ )?normal(?:\ range)?|normal\ limits?))\b
    (?:\ ?[(\[]i?[ul]ln\b[)\]]?)?""",
    re.IGNORECASE | re.VERBOSE,
)


class Unit(NamedTuple):
    """`code` is in UCUM, and `name` is in words, as vocabularies name units.

    `kind` says what it measures, such as "mass/volume", "substance/volume", "count/volume",
    "activity/volume", "fraction", "time" or "volume/time/area". Both U and IU are "activity".
    """

    code: str
    name: str
    kind: str
    end: int

    @property
    def counts_things(self) -> bool:
        """Whether it starts with a noun of the text, as "cigarettes/day" does."""
        return self.code.startswith("{") and self.kind.startswith("count/")


def unit_at(text: str, start: int) -> Unit | None:
    """The longest unit that starts here."""
    if limit := _NORMAL_LIMIT.match(text, start):
        code, side = ("{ULN}", "upper") if limit["upper"] else ("{LLN}", "lower")
        return Unit(code, f"{side} limit of normal", "multiple", limit.end())
    first = _numerator(text, start)
    if first is None:
        return None
    code, name, kind, end = first
    while True:
        if (per := _PER.match(text, end)) and (factor := _factor(text, per.end(), divides=True)):
            code, name, kind = f"{code}/{factor.code}", f"{name} per {factor.name}", f"{kind}/{factor.kind}"
        elif (times := _TIMES.match(text, end)) and (factor := _factor(text, times.end())):
            if inverse := re.fullmatch(r"(\w+)-(\d)", factor.code):
                code, name = f"{code}/{inverse[1]}{inverse[2]}", f"{name} per {factor.name}"
                kind = f"{kind}/{factor.kind}"
            else:
                code, name = f"{code}.{factor.code}", f"{name} times {factor.name}"
                kind = f"{kind}*{factor.kind}"
        else:
            break
        end = factor.end
    needs_denominator = first.kind == "count" and not first.code.startswith(("10*", "[CFU]", "{pack-years}"))
    return None if needs_denominator and end == first.end else Unit(code, name.strip(), kind, end)


@lru_cache(1 << 12)
def read_unit(written: str) -> Unit | None:
    """None unless the whole text, apart from brackets around it, is a unit."""
    plain = "year" if written.strip() == "a" else written.strip().rstrip(".")
    for code, spelling in _UCUM_SPELLINGS.items():
        plain = plain.replace(code, spelling)
    plain = re.sub(r"^\((.*)\)$", r"\1", re.sub(r"[\[\]{}]", "", plain)).strip()
    unit = unit_at(plain, 0)
    return unit if unit and unit.end == len(plain) else None


def ucum(written: str) -> str:
    """The code of a unit, or nothing if it is none that we know.

    >>> ucum("x 10E9/L"), ucum("mEq/liter"), ucum("°C"), ucum("Pos/Neg")
    ('10*9/L', 'meq/L', 'Cel', '')
    """
    unit = read_unit(written)
    return unit.code if unit else ""


def is_spelled_exactly(written: str) -> bool:
    """Whether it is a unit in this very letter case: "ms" is, and "MS" is not."""
    return written in _EXACT


def _numerator(text: str, start: int) -> _Factor | None:
    """What stands before the first slash: a unit, a power of ten, the things counted, or nothing."""
    if power := _POWER.match(text, start):
        exponent = int(next(filter(None, power.groups())).translate(_DIGITS))
        name, end = _POWER_NAMES.get(exponent, f"10 {exponent}"), start + len(power[0].rstrip())
        rest = _numerator(text, power.end())
        if rest and rest.kind != "count":
            return _Factor(f"10*{exponent}.{rest.code}", f"{name} {rest.name}", rest.kind, rest.end)
        return _Factor(f"10*{exponent}", name, "count", max(end, rest.end) if rest else end)
    if _PER.match(text, start):
        return _Factor("", "", "count", start)
    word = _FACTOR.match(text, start)
    if word is None or word["count"]:
        return None
    divided = _PER.match(text, word.end())
    if divided and word[0] in ("m", "M") and re.match(r"[uµμ]l|mm", text[divided.end() :][:2], re.IGNORECASE):
        return _Factor("10*6", "million", "count", word.end())  # as in M/uL
    if factor := _as_factor(word):
        return factor
    if not divided:
        return None
    counted = word["word"].lower()
    if counted in _COUNTS:
        code = _COUNTS[counted]
        return _Factor(code, _POWER_NAMES[int(code[3:])] if code else counted.strip("#"), "count", word.end())
    is_noun = counted.isascii() and len(counted) > 2 and counted != "and"
    return _Factor(f"{{{counted}}}", counted, "count", word.end()) if is_noun else None


def _factor(text: str, start: int, divides: bool = False) -> _Factor | None:
    found = _FACTOR.match(text, start)
    if found is None or (found["count"] and not divides):
        return None
    return _as_factor(found)


def _as_factor(found: re.Match[str]) -> _Factor | None:
    atom = _EXACT.get(found["word"]) or _ANY_CASE.get(found["word"].lower())
    if atom is None:
        return None
    code, name, kind = atom
    exponent = "2" if found["square"] else "3" if found["cubic"] else (found["exponent"] or "")
    if exponent := exponent.translate(_DIGITS):
        if kind != "length":
            return None
        shape, kind = ("square", "area") if exponent[-1] == "2" else ("cubic", "volume")
        code, name = code + exponent, f"{shape} {name}"
    if count := (found["count"] or "").strip().replace(",", "."):
        # UCUM has no fractions, so its table of common units writes a body surface as a note.
        code = f"({count}.{code})" if count.isdigit() else f"{{{count}_{code}}}"
        name = f"{count} {name}"
    return _Factor(code, name, kind, found.end())
