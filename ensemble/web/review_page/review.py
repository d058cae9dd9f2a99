"""One review of one form: its stored decisions, the current ranking, and the training between them."""

import getpass
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ensemble.fusion.training.gold import current_ids
from ensemble.reviews.ledger import JUDGEMENTS, Ledger
from ensemble.reviews.store import Entry, Store
from ensemble.web.review_page.form import Form
from ensemble.web.review_page.queue import Queue
from ensemble.web.review_page.ranking import Judgements, Pairs, Ranker, Ranking
from ensemble.web.review_page.retraining import Retrainer
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.vocabulary.vocabulary import concept_cards, concept_numbers, index_of

if TYPE_CHECKING:
    from ensemble import Ensemble


class Review:
    """Use it inside `turn()`. A question's key lasts through edits of the form; its place does not."""

    def __init__(self, ensemble: "Ensemble", form: Form, decisions: PathLike | None = None):
        self.form, self.vocabulary = form, ensemble.vocabulary
        self.release = f"{self.vocabulary.title} {self.vocabulary.release}".strip()
        self._lock = threading.RLock()
        self._numbers: dict[str, int] = {}
        with ExitStack() as on_failure:
            self.store = Store(decisions or f"{form.path}.review.sqlite")
            on_failure.callback(self.store.close)
            self.keys = self.store.enrol(form.documents)
            self.places = {key: place for place, key in enumerate(self.keys)}
            self.questions = self.store.questions()
            self.ledger = Ledger(self.store, partial(current_ids, self.vocabulary))
            self.ledger.catch_up()
            self.given = self._given_codes()
            ranker = Ranker.of(ensemble, form.documents)
            self.show(ranker.rank(*self._answers()))
            on_failure.pop_all()
        self.retrainer = Retrainer(ranker, self._answers, self.show)

    def close(self) -> None:
        self.retrainer.close()
        with self._lock:
            self.store.close()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            self._catch_up()
            yield

    def place(self, key: int) -> int:
        if key not in self.places:
            raise InputError(f"the form has no question with the key {key}; reload the page")
        return self.places[key]

    def verdicts(self, place: int) -> dict[str, str]:
        return self.ledger.in_force(self.keys[place], self.given.get(place, {}).values())

    def judgements(self) -> Judgements:
        """The form's own codes count once their question is confirmed: alone, they hold no wrong example."""
        with self._lock:
            ledger, keys = self.ledger, self.keys
            return {
                (self.form.documents[place].id, id): action == "accept"
                for place in self.decided()
                for id, action in self.verdicts(place).items()
                if action in JUDGEMENTS
                and (keys[place] in ledger.confirmed or id in ledger.verdicts.get(keys[place], ()))
            }

    def decided(self) -> list[int]:
        return sorted(
            {self.places[key] for key in self.ledger.verdicts if key in self.places} | {*self.given}
        )

    def set_aside(self) -> dict[int, list[Entry]]:
        """The judgements of questions that have since been reworded or removed."""
        gone = {key: self.ledger.verdicts[key] for key in self.ledger.verdicts.keys() - self.places.keys()}
        kept = {key: [e for e in found.values() if e.action in JUDGEMENTS] for key, found in gone.items()}
        return {key: entries for key, entries in sorted(kept.items()) if entries}

    def numbers(self, ids: Collection[str]) -> list[int]:
        if new := list(set(ids) - self._numbers.keys()):
            found = concept_numbers(index_of(self.vocabulary), new).tolist()
            self._numbers.update(zip(new, found, strict=True))
        return [self._numbers[id] for id in ids]

    def show(self, ranking: Ranking) -> None:
        queue = Queue(ranking, len(self.keys))
        with self._lock:
            self.queue = queue
            self._mark(self.decided())

    def decide(self, key: int, actions: Mapping[str, str], confirm: bool, route: str, reviewer: str) -> int:
        """Store one step, and return its number."""
        place, queue = self.place(key), self.queue
        actions = dict(zip(current_ids(self.vocabulary, list(actions)), actions.values(), strict=True))
        held = self.verdicts(place)
        if confirm:
            # What another tab judged meanwhile outweighs this tab's defaults.
            actions = {id: action for id, action in actions.items() if id not in held}
        elif not actions:
            raise InputError("a decision needs a verdict, or must confirm the question")
        rows = slice(*queue.bounds[place : place + 2])
        chances = dict(
            zip(queue.ranking.concept[rows].tolist(), queue.ranking.probability[rows], strict=True)
        )
        entries = []
        for (id, action), number in zip(actions.items(), self.numbers(actions), strict=True):
            if number < 0 and id not in held:
                raise InputError(f"the vocabulary has no concept {id!r}")
            name = concept_cards(index_of(self.vocabulary), np.array([number]))[1][0] if number >= 0 else ""
            chance = round(float(chances[number]), 4) if number in chances else None
            entries.append(self._entry(key, action, id, name, route, chance, reviewer))
        if confirm:
            entries.append(self._entry(key, "confirm", "", "", route, None, reviewer))
        return self._add(entries)

    def undo(self, step: int, reviewer: str) -> Entry:
        if step not in self.ledger.steps or self.ledger.steps[step].question not in self.places:
            raise InputError(f"this form has no decision number {step}")
        entry = self.ledger.steps[step]
        if step not in self.ledger.undone:
            undoing = self._entry(entry.question, "undo", "", "", entry.route, None, reviewer)
            self._add([undoing._replace(undoes=step)])
        return entry

    def _answers(self) -> tuple[Judgements, Pairs]:
        """The judgements, and the skipped candidates: a person who cannot judge one is spared its like."""
        with self._lock:
            return self.judgements(), [
                (self.form.documents[place].id, id)
                for place in self.decided()
                for id, action in self.verdicts(place).items()
                if action == "skip"
            ]

    def _entry(
        self, key: int, action: str, id: str, name: str, route: str, chance: float | None, reviewer: str
    ) -> Entry:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        entry = Entry(0, key, action, id, name, route, chance, reviewer or account(), now, self.release)
        document = self.form.documents[self.places[key]]
        return entry._replace(doc_id=document.id, text=document.text, context=document.context)

    def _add(self, entries: list[Entry]) -> int:
        step = self.store.add(entries)
        self._catch_up()
        return step

    def _catch_up(self) -> None:
        if touched := self.ledger.catch_up():
            self._mark([self.places[key] for key in touched if key in self.places])
            self.retrainer.wake()

    def _mark(self, places: list[int]) -> None:
        verdicts = {place: self.verdicts(place) for place in places}
        self.numbers({id for found in verdicts.values() for id in found})
        self.queue.mark(
            {place: [(self._numbers[id], a) for id, a in found.items()] for place, found in verdicts.items()},
            [self.keys[place] in self.ledger.confirmed for place in places],
        )

    def _given_codes(self) -> dict[int, dict[str, str]]:
        """People's codes in the form, from the form's spelling to the vocabulary's."""
        coded = {place: sorted(d.concepts) for place, d in enumerate(self.form.documents) if d.concepts}
        ids = iter(current_ids(self.vocabulary, [id for spellings in coded.values() for id in spellings]))
        return {place: {id: next(ids) for id in spellings} for place, spellings in coded.items()}


def account() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"
