"""When two questions count as the same."""

import re
import unicodedata

# "2.1 Age" is numbered, and "2.5 mg" is not.
_MEASURES = r"""to|or|and|x|times?|fold|percent|units?|iu|[mµμnckd]?(?:g|l|m|mol)|mcg|cc|gy|t|tesla|lbs?|oz
    |inch(?:es)?|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|y(?:ea)?r)s?"""
# Several genera have these species, so the letter of "K. pneumoniae" is no numbering.
_SPECIES = "coli|pneumoniae|hominis|bovis|canis|suis|avium|vaginalis|faecalis|gingivalis|intestinalis"
_NUMBERING = re.compile(
    rf"""(?:(?:
        (?:q|question|item)[ .]?\d{{1,3}}(?:\.\d{{1,3}})*[a-z]?(?:\ ?[.):–-]\ ?|\ )
      | [(\[]?\#?\d{{1,3}}(?:\.\d{{1,3}})*(?:\.?[a-z])?(?:[)\]]\ ?|[.:]\ |\.(?=[a-z]{{2}})|\ [–-]\ (?=[a-z]))
      | \d{{1,3}}(?:\.\d{{1,3}})+[a-z]?\ (?=[a-z])(?!(?:{_MEASURES})\b)
      | [(\[]?(?:[a-z]\d{{0,2}}|[ivx]{{2,4}})(?:[)\]]\ ?|\.\ (?!(?:{_SPECIES})\b))
      | [•*·]\ ? | [–-]\ (?=[a-z])
    )(?=.*\w))*""",
    re.VERBOSE | re.IGNORECASE,
)
_IDLE_SPACE = re.compile(r"(?<![a-z\d]) | (?![a-z\d])|(?<=[a-z]) (?=\d)|(?<=\d) (?=[a-z])")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def wording(text: str) -> str:
    """A text without its case, spacing, numbering and end punctuation."""
    plain = unnumbered(text).casefold()
    return _IDLE_SPACE.sub("", plain.rstrip(" .?!:;,*。") or plain)


def unnumbered(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).split())
    numbering = _NUMBERING.match(plain)
    assert numbering
    return plain[numbering.end() :]
