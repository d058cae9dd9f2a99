"""What a review says about each question, for use outside the review page."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ensemble.reviews.ledger import Ledger
from ensemble.reviews.store import Store
from rysann.files import PathLike


class JudgedQuestion(NamedTuple):
    """`whole` means that a person confirmed the question and skipped nothing, so it has no other codes."""

    id: str
    text: str
    context: str
    form: str
    confirmed: frozenset[str]
    rejected: frozenset[str]
    whole: bool
    came_coded: bool = False


def read_review(path: PathLike, current: Callable[[Sequence[str]], list[str]] = list) -> list[JudgedQuestion]:
    """The questions with a verdict or with codes of the form's own. The file is not changed.

    They come in form order, after those that the form has since lost. `current` turns stored concept ids
    into those of today's vocabulary.
    """
    with closing(Store(Path(path), read_only=True)) as store:
        ledger = Ledger(store, current)
        ledger.catch_up()
        questions = store.questions()
    given = sorted({id for question in questions.values() for id in question.given})
    spelling, judged = dict(zip(given, current(given), strict=True)), []
    for key, question in questions.items():
        verdicts = ledger.in_force(key, [spelling[id] for id in question.given])
        confirmed, rejected = (
            frozenset(id for id in verdicts if verdicts[id] == action) for action in ("accept", "reject")
        )
        whole = key in ledger.confirmed and "skip" not in verdicts.values()
        if whole or confirmed or rejected:
            wording = (question.id, question.text, question.context or "", question.form)
            judged.append(JudgedQuestion(*wording, confirmed, rejected, whole, bool(question.given)))
    return judged
