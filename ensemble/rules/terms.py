"""The rules for whole terms, in the order in which they apply. docs/terms.md says what each is for.

They change the probability of a candidate against its term having no concept, before the candidates compete.
"""

import re

import numpy as np
from scipy.special import expit, logit

from ensemble.decoding.ranks import first_choices
from ensemble.features.terms import nearest_names, term_column
from ensemble.members.registry import LIBRARY
from ensemble.members.whole_terms.wordings import FINAL_SIGN
from ensemble.pool import Pool
from ensemble.rules.languages import is_foreign_guess
from ensemble.rules.rule import Rule
from rysann.annotator import names_for
from rysann.arrays import run_starts
from rysann.text.tokens import LONGEST_ACRONYM
from rysann.vocabulary.index import LOOSE, PREFERRED

# All are in log odds.
_MISCASED_ODDS, _NUMBER_ODDS, _TYPED_ODDS, _TOOL_ODDS = -6.0, -3.0, 25.0, 1.0
_OPPOSITE_ODDS, _UNSIGNED_ODDS = -8.0, -2.5
_FOREIGN_GUESS = 0.1  # what is left of its probability
_NAMED_LEAD = 0.2  # of the concept that a term names, over all its rivals together
_POSITIVE, _NEGATIVE = re.compile(r"(?i)\bpositive\b"), re.compile(r"(?i)\bnegative\b")
_LOWER_CASE_FOR_ACRONYM, _SAME_WORDS = 2, 3  # values of the columns `miscased` and `same`


def _shifted(probability: np.ndarray, odds: np.ndarray) -> np.ndarray:
    return np.where(odds == 0, probability, expit(logit(probability) + odds))


def _tools_choice(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """As dictionaries. Tools often err together, so their agreement counts for less than its sum."""
    choices = np.zeros(len(pool))
    for tool in pool.tools:
        choices += first_choices(pool, tool) * pool.setup.profile.trust_in(tool).as_dictionary
    return _shifted(probability, _TOOL_ODDS * np.sqrt(choices))


def _everyday_word(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """The answers "No" and "all" are words before they are acronyms, and too few labels teach that."""
    miscased = term_column(pool, "name.miscased") == _LOWER_CASE_FOR_ACRONYM
    return _shifted(probability, _MISCASED_ODDS * (miscased & (term_column(pool, "name_kind") != PREFERRED)))


def _bare_number(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """It is most often a count or a score, whichever concept has it as a synonym."""
    is_number = np.array([term.text.strip().isdigit() for term in pool.documents], bool)
    return _shifted(probability, _NUMBER_ODDS * is_number[pool.document])


def _other_sign(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """Positive and negative are spelled and used alike, so no likeness tells them apart."""
    asked = np.array([_sign_of(term.text) for term in pool.documents], int)[pool.document]
    rows, odds = asked.nonzero()[0], np.zeros(len(pool))
    named = np.array(list(map(_sign_of, names_for(pool.index, nearest_names(pool)[rows]))), int)
    by_symbol = np.array(
        [bool(FINAL_SIGN.search(pool.documents[at].text)) for at in pool.document[rows].tolist()], bool
    )
    odds[rows] = _OPPOSITE_ODDS * (named == -asked[rows]) + _UNSIGNED_ODDS * (by_symbol & (named == 0))
    return _shifted(probability, odds)


def _sign_of(text: str) -> int:
    """1 for positive, -1 for negative, and 0 for neither or both."""
    if sign := FINAL_SIGN.search(text):
        return 1 if sign[1] == "+" else -1
    return bool(_POSITIVE.search(text)) - bool(_NEGATIVE.search(text))


def _typed_id(pool: Pool, probability: np.ndarray) -> np.ndarray:
    return _shifted(probability, _TYPED_ODDS * (_scores_of(pool, "shorthand") > 0))


def _similar_term(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """The library scores the codes of its similar terms in log odds."""
    return _shifted(probability, _scores_of(pool, LIBRARY))


def _scores_of(pool: Pool, member: str) -> np.ndarray:
    if member not in pool.members:
        return np.zeros(len(pool))
    return np.maximum(pool.scores[:, pool.members.index(member)], 0)


def _exact_name(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """A term that is exactly a concept's name gets that concept. Of several, a preferred name wins.

    A question can point away from a mere synonym, and a unit or a specimen from the substance to its test.
    """
    kind, odds = term_column(pool, "name_kind"), logit(probability)
    has_parent = np.array([bool(term.parent) for term in pool.documents], bool)[pool.document]
    is_measured = term_column(pool, "has_specimen") + term_column(pool, "has_quantity") > 0
    counts = np.where(has_parent, kind == PREFERRED, kind < LOOSE) & ~is_measured
    rows = ((term_column(pool, "whole_same") >= _SAME_WORDS) & counts).nonzero()[0]
    terms = [" ".join(pool.documents[term].text.split()) for term in pool.document[rows].tolist()]
    names = names_for(pool.index, nearest_names(pool)[rows])
    rows = rows[np.array(list(map(_is_name, terms, names, kind[rows])), bool)]
    rows = rows[np.lexsort((-odds[rows], kind[rows], pool.document[rows]))]
    rows = rows[run_starts(pool.document[rows])]
    weight = np.exp(odds)
    weight[rows] = 0
    rivals = 1 + np.bincount(pool.document, weight)[pool.document[rows]]
    raised = probability.copy()
    raised[rows] = np.maximum(probability[rows], expit(np.log(rivals) + _NAMED_LEAD))
    return raised


def _is_name(term: str, name: str, kind: int) -> bool:
    """The answer "No" is not NO, nitric oxide. Nor is a synonym such as "2" or "PM" enough on its own."""
    if kind != PREFERRED and (len(term) <= 2 or term.isdigit()):
        return False
    is_acronym = len(name) <= LONGEST_ACRONYM and not (name.islower() or name.istitle())
    return term == name or (term.casefold() == name.casefold() and not is_acronym)


def _another_language(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """Only an exact name, a library's code or the find of a trusted member can be likely."""
    is_guess = is_foreign_guess(pool) & (_scores_of(pool, "shorthand") + _scores_of(pool, LIBRARY) == 0)
    for tool in pool.tools:
        if pool.setup.profile.trust_in(tool).is_earned:
            is_guess &= np.isinf(pool.scores[:, pool.members.index(tool)])
    return np.where(is_guess, _FOREIGN_GUESS * probability, probability)


TERM_RULES = (
    Rule("tool's choice", _tools_choice),
    Rule("everyday word", _everyday_word),
    Rule("bare number", _bare_number),
    Rule("other sign", _other_sign),
    Rule("typed id", _typed_id),
    Rule("similar term", _similar_term),
    Rule("exact name", _exact_name),
    Rule("another language", _another_language),
)
# A user's labels say how good each tool is, and may prefer other concepts to those that terms name.
UNTIL_TRAINED = ("tool's choice", "exact name")
