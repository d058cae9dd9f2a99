"""Negation by triggers and scopes, in the manner of NegEx (Chapman et al. 2001), with rules of our own.

A trigger before a finding ("no", "denies") negates up to the end of its clause. One after it ("ruled out",
": none") negates back to the start. Candidates are located on an array, so text without any costs little.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

SCOPE_CHARACTERS = 200
BACK_WORDS = 8

# How triggers start, besides "no", "non" and "n't". "_" is any character but a letter or digit.
_CUES = "not_ nor_ neg_ nega neve neit with deni deny abse free rule excl cann unre fail lack nil_ w_o_"
_PSEUDO = re.compile(
    r"""no\s+(?:(?:significant|interval|appreciable|further)\s+)?(?:change|increase|decrease|improvement)s?\b
    | no\s+(?:(?:more|less|fewer|later|earlier|greater|higher|lower|longer|older|younger)\s+than
        |doubt|matter)\b
    | no\s+(?:of|or\s+yes)\b | no\s+\d+\s*(?:[:.)]|$)
    | not\s+(?:only|just|necessarily|certain|sure|clear|known|limited|otherwise|elsewhere|applicable|exceed\w*
        |(?:more|less|later|earlier|greater)\s+than
        |(?:(?:yet|be|been)\s+)*(?:rule[ds]?\s+out|exclude[ds]?))\b
    | without\s+(?:difficulty|doubt|regard|change)\b""",
    re.VERBOSE,
)
# Matched against the text around a cue, with a NUL where the cue starts. The lookahead is only for speed.
_OPTION = re.compile(
    r"""(?=[ywpn\0])(?:\byes\s*(?:[/,]|or)?\s*\0no\b | \bwith\s*(?:or|and|/)\s*\0
    | \b(?:whether|presence|present)\s+(?:or|and)\s+\0
    | (?:not|n['’]t)\s+(?:\w+\s+){0,2}\0(?:rule|excl) | \0(?:cannot|n['’]t)\s+(?:be\s+)?(?:rule|exclude))""",
    re.VERBOSE,
)
_BEFORE = re.compile(
    r"""(?:no|not|never|neither|nor|without|w/o|cannot|nil|none\s+of|den(?:y|ies|ied|ying)|n['’]t
    | (?:negative|neg\.?|unremarkable)\s+for | (?:absence|free|lack)\s+of | free\s+from | lack(?:s|ed|ing)
    | absent | rule[sd]\s+out | fail(?:s|ed)?\s+to\s+(?:show|reveal|demonstrate|detect|find|identify)
    )(?=\s+[\w"“'(])""",
    re.VERBOSE,
)
_CLOSE = r"(?=[ \t]*(?:[.,;)\r\n\0]|\Z|(?:and|but|in|on|at|by)\b))"
_AFTER = re.compile(
    rf"""(?:not|never|no\s+longer|n['’]t)\s+(?:been\s+)?(?:seen|present|found|detected|detectable|observed|noted
        |identified|evident|reported|demonstrated|appreciated)\b(?!\s+(?:to|with|any|an?)\b)
    | (?:absent|denied|ruled\s+out|excluded|negative){_CLOSE}""",
    re.VERBOSE,
)
_ANSWER = re.compile(r"(?:no|none|nil|never|neg|negative|absent|denie[sd])(?=[ \t]*(?:[.,;)\r\n\0]|\Z))")
_ANSWER_MARK = re.compile(r"(?:[:?=]|\s[-–—])[ \t]*\Z")
_OTHER_OPTION = re.compile(r"\w+[ \t]*[,;\r\n]\s*(?:\d\W+)?(?:yes|positive|present|mild)\b")
_COPULA = re.compile(r"\b(?:is|are|was|were|been|remains?|remained)\s+(?:\w+ly\s+|also\s+|all\s+)?\Z")
_HAVE = re.compile(r"\b(?:has|have|had|do|does|did)\s*\Z")
_NON = re.compile(r"non[- ]?(?:smok|drink|diabet|tender|pregnan|obese|ambulat|febril)")
_FREE = re.compile(r"free\b(?![ -]+(?:survival|interval|period|diet|rate|time|days?)\b)")
_HYPHENATED = re.compile(r"\w+-\Z")
# The lookahead lets the search pass quickly over letters.
_SCOPE_END = re.compile(
    r"""(?=\W)(?:[;\0?!•]|\.(?!\w)|\n
    |[\s(](?:but|however|although|though|except|exception|whereas|while|which|who|whose
      |because|unless|despite|until|since
      |apart\s+from|aside\s+from|other\s+than|due\s+to|secondary\s+to
      |positive\s+for|suggest(?:s|ing)|indicat(?:es|ing)|(?:cause|source|reason|etiology)\s+(?:of|for)
      |complain(?:s|ed|ing)|reports|admits|endorses|present(?:s|ed|ing)\s+with
      |in\s+(?:\w+\s+)?(?:patients?|subjects?)\s+with)\b
    |(?:,|[ ]and)\s+(?:(?:he|she|they|we|it|there|(?:the\s+)?patient)\b|(?:has|have|had|is|was|are|were)\b)
    |,\s+(?:with|now|only|just)\b|,[^,:.;\0]{1,30}:|[()])""",
    re.VERBOSE,
)
_SCOPE_START = re.compile(
    r"[;\0?!•\n,(:]|\.(?!\w)|\b(?:but|however|although|though|whereas|while|which|who|that|with|because)\b"
)
_FIELD_START = re.compile(r"[;\0?!•\n,:]|\.(?!\w)")
_WRAPPED = re.compile(r" *[a-z](?![^\n:]{0,30}:)")
_ASIDE = re.compile(r"\([^()\0]*\)")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|dr|st|approx)\Z")
_ANY_TRIGGER = re.compile(
    "|".join(rule.pattern for rule in (_BEFORE, _AFTER, _ANSWER, _NON, _FREE)), re.VERBOSE | re.IGNORECASE
)

_FOLD = bytes(ord(chr(byte).lower()) if byte < 128 and chr(byte).isalnum() else 95 for byte in range(256))
_CUE_CODES = np.unique([int.from_bytes(cue.encode(), "little") for cue in _CUES.split()])
_FIRST_PAIRS = np.zeros(1 << 16, bool)
_FIRST_PAIRS[[*(_CUE_CODES & 0xFFFF), int.from_bytes(b"t_", "little")]] = True


def negated(text: str, spans: Sequence[tuple[int, int]]) -> list[bool]:
    """Whether each span starts inside a negated scope.

    >>> negated("No rash, but fever", [(3, 7), (13, 18)])
    [True, False]
    """
    edges = [edge for scope in negated_ranges(text) for edge in scope] if spans else []
    return [bisect_right(edges, start) % 2 == 1 for start, _ in spans]


def negated_ranges(text: str) -> list[tuple[int, int]]:
    """The negated scopes, sorted and disjoint. A NUL ends any scope, so documents can be joined by it."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(scope for at in _cues(text) for scope in _scopes_at(text, at)):
        if ranges and start <= ranges[-1][1]:
            ranges[-1] = (ranges[-1][0], max(end, ranges[-1][1]))
        elif start < end:
            ranges.append((start, end))
    return ranges


def _cues(text: str) -> list[int]:
    """Where a trigger may start."""
    folded = b"_" + text.encode("ascii", "replace").translate(_FOLD) + b"____"
    letters = np.frombuffer(folded, np.uint8)
    starts = np.flatnonzero(letters[:-4] == 95) + 1
    fours = np.ndarray(len(folded) - 3, "<u4", folded, strides=(1,))
    pairs = letters[:-1] | letters[1:].astype(np.uint16) << 8
    starts = starts[_FIRST_PAIRS.take(pairs.take(starts))]
    codes = fours[starts]
    short = codes & 0xFFFFFF
    wanted = (_CUE_CODES[np.searchsorted(_CUE_CODES[:-1], codes)] == codes) & (codes != _code("with"))
    wanted |= (short == _code("no_")) | (short == _code("non"))
    within = starts[codes == _code("with")]
    found = np.concatenate([starts[wanted], within[letters[within + 4] == ord("o")]]) - 1
    # The t of "n't" starts a word, since an apostrophe is no letter.
    contractions = starts[codes & 0xFFFF == _code("t_")]
    return found.tolist() + (contractions[letters[contractions - 2] == ord("n")] - 3).tolist()


def _code(cue: str) -> int:
    return int.from_bytes(cue.encode(), "little")


def _scopes_at(text: str, at: int) -> Iterator[tuple[int, int]]:
    """Rules see one document's text around the cue, so a batch gives what its documents give alone."""
    right = text[at : at + SCOPE_CHARACTERS].partition("\0")[0]
    if not _ANY_TRIGGER.match(right):
        return
    left = text[max(at - SCOPE_CHARACTERS, 0) : at].rpartition("\0")[2]
    # İ alone grows when lowered, which would move offsets.
    before, after, near = left.replace("İ", "I").lower(), right.replace("İ", "I").lower(), left[-30:].lower()
    if _ANSWER.match(after) and (mark := _ANSWER_MARK.search(near)):
        if not _OTHER_OPTION.match(after):
            field = before[: len(before) - len(mark[0])]
            yield at - len(before) + _last_end(_FIELD_START, field), at
    elif _PSEUDO.match(after) or _OPTION.search(f"{near}\0{after[:22]}") or _is_nitric_oxide(left, right):
        return
    elif _AFTER.match(after) and not _HAVE.search(near) and _follows_finding(near, after):
        clause = before[_last_end(_SCOPE_START, _ASIDE.sub(lambda aside: " " * len(aside[0]), before)) :]
        words = clause.rsplit(None, BACK_WORDS)
        yield at - len(clause) + (len(words[0]) if len(words) > BACK_WORDS else 0), at
    elif (trigger := _BEFORE.match(after)) and not near.endswith("-"):
        if trigger[0] == "absent":  # An adjective: it does not carry over a list.
            after = after.partition(",")[0]
        yield at + trigger.end(), at + _scope_end(right, after, trigger.end())
    elif prefix := _NON.match(after):
        yield at + 3, at + prefix.end()
    elif _FREE.match(after) and (word := _HYPHENATED.search(near)):
        yield at - len(word[0]), at


def _is_nitric_oxide(left: str, right: str) -> bool:
    """A capital NO in the middle of a sentence in lower case."""
    return right.startswith("NO ") and left[-2:-1].islower() and right[3:4].islower()


def _follows_finding(near: str, after: str) -> bool:
    """Some triggers need a verb: "triple negative" and "patients excluded" negate nothing."""
    if after.startswith(("excluded", "negative")):
        return bool(_COPULA.search(near)) and not re.search(r"\b(?:patient|subject|participant)s?\b", near)
    return not near.endswith("-") and not re.search(r"\b(?:he|she|patient|pt)\s+\Z", near)


def _last_end(pattern: re.Pattern[str], text: str) -> int:
    return max((found.end() for found in pattern.finditer(text)), default=0)


def _scope_end(right: str, lowered: str, start: int) -> int:
    while found := _SCOPE_END.search(lowered, start):
        at, start = found.span()
        if found[0] == "(":  # The clause goes on after an aside.
            aside = _ASIDE.match(lowered, at)
            start = aside.end() if aside else start
        elif found[0] == "\n":  # A wrapped line goes on in lower case; a new item does not.
            if not _WRAPPED.match(right, start):
                return at
        elif found[0] != "." or not _ABBREVIATION.search(lowered, max(at - 7, 0), at):
            return at
    return len(lowered)
