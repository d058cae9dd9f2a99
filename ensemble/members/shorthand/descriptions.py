"""The terse lists of an examination, taken apart into one description for each finding.

"Long, thin fingers and toes" holds four: each quality goes with each part that it describes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rysann.text.tokens import CONJUNCTION, FUNCTION, HYPHEN, PAUSE, SENTENCE, Tokens

# Each word gets a letter: q is a quality, f a filler that a name may have or lack, v a verb that leads to
# qualities, & joins items, x parts them, o is a function word, and n is any other word.
_LETTERS = {
    "q": """small large long short broad wide narrow thin thick flat high low deep shallow full open soft
        hard firm round square tall big tiny smooth coarse fine sparse dense simple loose tight stiff weak
        brisk pale red dark dry fleshy bushy curly straight slender triangular irregular tender longer
        shorter larger smaller set normal abnormal intact""",
    "f": """mild mildly slight slightly subtle somewhat some very moderate moderately marked markedly
        significant significantly severe severely minimal minimally extremely quite relatively grossly
        fairly little bit obvious notable apparent left right l r b bilateral bilaterally both sided side
        appearing appearance noted seen present observed appreciated possible possibly probable likely
        otherwise exam examination""",
    "v": "is are was were appear appears appeared look looks seem seems",
    "x": "with but without no not nor due which that although though versus vs",
}
_LETTER = {word: letter for letter, words in _LETTERS.items() for word in words.split()}
_QUALITY = re.compile(r".{3,}(ed|ing|ic|ous|[ae]nt)")
_ITEM = re.compile(r"[^&x,;]*[qn][^&x,;]*")
_MOST_WORDS = 7


class Description(NamedTuple):
    """The tokens `words` say what is found, and `fillers` may help. The tokens first:last show it."""

    first: int
    last: int
    words: tuple[int, ...]
    fillers: tuple[int, ...]
    qualified: bool  # one of its words is a quality
    skipped: int = 0  # words in between that belong to another finding


class _Item(NamedTuple):
    whole: Description
    shape: str  # the letters of its words
    joined: bool  # to the item before it, in one list

    @property
    def leading(self) -> int:
        """How many qualities stand before its part."""
        return len(self.shape) - len(self.shape.lstrip("q")) if "n" in self.shape else 0

    @property
    def trailing(self) -> int:
        return len(self.shape) - len(self.shape.rstrip("q")) if "n" in self.shape else 0


def descriptions(tokens: Tokens, first: int, last: int) -> Iterator[list[Description]]:
    """For each finding among these tokens, the ways to read it, the likeliest first."""
    items = list(_items(tokens, first, last))
    for place, item in enumerate(items):
        whole, words = item.whole, item.whole.words
        before, after = _neighbour(items, place, -1), _neighbour(items, place, 1)
        plain = len(words) == 1 and tokens.words[tokens.word[words[0]]].lower() in _LETTER
        if "n" not in item.shape and before and before.trailing:  # "the liver is large and firm"
            yield [_sharing(whole, before, slice(-before.trailing))]
        elif "n" not in item.shape and before and (plain or not before.leading):  # of an unclear part
            continue
        elif "n" not in item.shape and after and after.leading:  # "wide and flat bridge"
            yield [
                _sharing(whole, after, slice(after.leading, None)),
                _sharing(whole, after, slice(1, None)),
                whole,
            ]
        elif "q" not in item.shape and before and before.leading:  # "long fingers and toes"
            yield [whole, _sharing(whole, before, slice(before.leading))]
        elif "q" not in item.shape and after and after.trailing:  # "fingers and toes are long"
            yield [whole, _sharing(whole, after, slice(-after.trailing, None))]
        else:
            yield [whole]
        if item.leading > 1 and tokens.gap[words[1]] != HYPHEN:  # "long narrow feet"
            yield [whole._replace(words=(words[0], *words[item.leading :]), skipped=item.leading - 1)]


def _sharing(own: Description, other: _Item, part: slice) -> Description:
    lent = other.whole.words[part]
    first, last = min(own.first, lent[0]), max(own.last, lent[-1] + 1)
    return Description(
        first, last, own.words + lent, own.fillers + other.whole.fillers, True, len(other.shape) - len(lent)
    )


def _neighbour(items: list[_Item], place: int, step: int) -> _Item | None:
    """The nearest item of the same list that has both a part and a quality."""
    for other in range(place + step, place + 5 * step, step):
        if not 0 <= other < len(items) or not items[max(other, other - step)].joined:
            break
        if len(set(items[other].shape)) > 1:
            return items[other]
    return None


def _items(tokens: Tokens, first: int, last: int) -> Iterator[_Item]:
    letters, places, end = "", [], 0
    for at in range(first, last):
        if tokens.gap[at] >= PAUSE:
            comma = tokens.gap[at] < SENTENCE and tokens.text[tokens.end[at - 1]] == ","
            letters += "," if comma else ";"
            places.append(at)
        letters += _letter(tokens, at)
        places.append(at)
    for found in _ITEM.finditer(letters):
        words, fillers = (
            tuple(places[at] for at in range(*found.span()) if letters[at] in kinds) for kinds in ("qn", "f")
        )
        if len(words) <= _MOST_WORDS:
            joined = not letters[end : found.start()].strip(",&")
            shape = re.sub("[^qn]", "", found[0])
            yield _Item(Description(words[0], words[-1] + 1, words, fillers, "q" in shape), shape, joined)
            end = found.end()


def _letter(tokens: Tokens, at: int) -> str:
    word = tokens.words[tokens.word[at]].lower()
    if word in _LETTER:
        return _LETTER[word]
    if tokens.flags[at] & CONJUNCTION:
        return "&"
    if tokens.flags[at] & FUNCTION:
        return "q" if tokens.gap[at + 1] == HYPHEN or word in ("up", "down", "over", "under") else "o"
    return "q" if _QUALITY.fullmatch(word) else "n"
