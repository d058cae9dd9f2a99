"""The three spellings under which a word is compared. Indexes and models store keys made from them."""

import re
import unicodedata
from hashlib import blake2b

import Stemmer

STOP_WORDS = frozenset(
    """a an the of in on at to for from by with as into onto upon and or nor but if than then so that which
    who whom whose what when where how why this these those there it its he she his her him they their them
    we our you your my is are was were be been being am has have had having do does did will would shall
    should can could may might must also such any""".split()  # noqa: SIM905
)
CONJUNCTIONS = frozenset(["and", "or", "nor"])
ROMAN_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho
    sigma sigma tau upsilon phi chi psi omega"""
_GREEK = dict(enumerate(_GREEK_NAMES.split(), ord("α")))
_IRREGULAR = {
    "children": "child",
    "feet": "foot",
    "men": "man",
    "mice": "mouse",
    "teeth": "tooth",
    "women": "woman",
    **ROMAN_NUMERALS,
}
_BRITISH = re.compile(
    r"[ao]e(?=[a-z]{2})|oe(?=a$)|(?<=[a-z]{3})(?:our(?=s?$|al)|is(?=ation|e[sd]?$|ing)|[tb]re(?=s?$))"
)
_MAYBE_BRITISH = re.compile("ae|oe|our|is[aei]|tre|bre")  # a quicker first test
_AMERICAN = {"ae": "e", "oe": "e", "our": "or", "is": "iz", "tre": "ter", "bre": "ber"}
# Singular and plural meet in one form, which need not be a word: stenosis and stenoses give "stenos".
_PLURAL = re.compile(
    r"(?<=..)ies$|(?:(?<=ss|ch|sh|.x)es?|(?<=[^siu])s|(?<=...s)(?:is|es|e)|(?<=...a)e|(?<=oma)ta)$"
)
# Porter's stemmer leaves the Greek and Latin endings that tell hypoplasia from hypoplastic.
_DERIVATION = re.compile(
    r"(?<=[a-z]{4})(?:(?:at)?(?:ous|ou|osi|os|ot)|(?<=as)t|t?ic|i?al|ar|i?um|i?us?|i?a|i|e)$"
)
_DERIVED = ("e", "i", "a", "u", "us", "os", "ot", "ast", "ic", "al", "ar", "um")  # a quicker first test
_LONGEST_PLURAL, _LONGEST_DERIVATION = 3, 5
# The original algorithm, because it is frozen: a new release of the library cannot change an index's keys.
_porter = Stemmer.Stemmer("porter", 0)
_EMPTY_HASH = blake2b(digest_size=8)  # quicker to copy than to make


def folded(word: str) -> str:
    return word.casefold()


def normal(word: str) -> str:
    """Without case, accents, possessive, plural or British spelling; Greek letters and numerals as words."""
    if word[-1] == "s" and len(word) > 2 and word[:-1].isupper():
        word = word[:-1].rstrip("'’")
    word = word.casefold()
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.replace("’", "'")).casefold().translate(_GREEK)
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    word = word.removesuffix("'s")
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 4 or word in STOP_WORDS:
        return word
    if _MAYBE_BRITISH.search(word):
        word = _BRITISH.sub(lambda match: _AMERICAN[match[0]], word)
    if word.endswith(("li", "vi", "bi", "ci", "gi", "ei", "hi")):
        return word[:-1] + "us"
    if word[-1] in "sea" and (ending := _PLURAL.search(word, len(word) - _LONGEST_PLURAL)):
        return word[: ending.start()] + "y" * (ending[0] == "ies")
    return word


def stem(normal_form: str) -> str:
    """Also without derivational endings."""
    if len(normal_form) < 5:
        return normal_form
    # The normal form of a word in -sis or -se has lost an ending that the stemmer needs.
    word = normal_form + "e" if normal_form[-1] == "s" and normal_form[-2] not in "siu" else normal_form
    word = _porter.stemWord(word)
    ending = word.endswith(_DERIVED) and _DERIVATION.search(word, len(word) - _LONGEST_DERIVATION)
    return word[: ending.start()] if ending else word


def key_bytes(text: str) -> bytes:
    hasher = _EMPTY_HASH.copy()
    hasher.update(text.encode("utf-8", "surrogatepass"))
    return hasher.digest()
