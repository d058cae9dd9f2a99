"""Which question of an edited form is which question of the earlier one."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rysann.documents import Document


class Question(NamedTuple):
    """`position` is None for a question that the form no longer had when it was last opened.

    `context` is None until a file of format 1 meets its form again. `given` holds the form's own codes.
    """

    key: int
    id: str
    form: str
    text: str
    position: int | None
    context: str | None = None
    given: tuple[str, ...] = ()


def pair_questions(known: Sequence[Question], documents: Sequence[Document]) -> list[int | None]:
    """Each document's earlier key, or None if it is new.

    The wording must agree apart from case and spacing: one changed character turns type 1 into type 2.
    """
    keys: list[int | None] = [None] * len(documents)
    present = [question for question in known if question.position is not None]

    def pair(among: Sequence[Question], trait: Callable[[Question | Document], object], whole: bool) -> None:
        taken = set(keys)
        groups: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for question in among:
            if question.key not in taken:
                groups[trait(question), _wording(question)][0].append(question.key)
        for place, document in enumerate(documents):
            if keys[place] is None:
                groups[trait(document), _wording(document)][1].append(place)
        for earlier, places in groups.values():
            if not whole or len(earlier) == len(places):
                for key, place in zip(earlier, places, strict=False):
                    keys[place] = key

    # Ids that only count rows shift when a row is added, so there the order of equal questions says more.
    if _count_rows(present) and _count_rows(documents):
        pair(present, lambda question: question.form, whole=True)
    for among in (present, known):
        pair(among, lambda question: question.id, whole=False)
    for among in (present, known):
        pair(among, lambda question: question.form, whole=False)
        pair(among, lambda question: None, whole=True)
    return keys


def _wording(question: Question | Document) -> str:
    return " ".join(question.text.casefold().split())


def _count_rows(questions: Sequence[Question | Document]) -> bool:
    if not all(question.id.isdecimal() and len(question.id) < 10 for question in questions):
        return False
    numbers = [int(question.id) for question in questions]
    return numbers == sorted(numbers)
