"""The decisions in force: what is left of the stored entries after changes of mind and undos."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ensemble.reviews.store import Entry, Store

JUDGEMENTS = ("accept", "reject")


class Ledger:
    """Questions go by their lasting keys. `verdicts` has current concept ids, whatever release was judged."""

    def __init__(self, store: Store, current: Callable[[Sequence[str]], list[str]]):
        self._store, self._current = store, current
        self._history: dict[int, list[tuple[str, Entry]]] = defaultdict(list)
        self.steps: dict[int, Entry] = {}
        self.undone: dict[int, Entry] = {}
        self.verdicts: dict[int, dict[str, Entry]] = {}
        self.confirmed: dict[int, Entry] = {}
        self.revision = 0
        self.requests = 0
        self._checks: dict[tuple[int, str], None] = {}

    def catch_up(self) -> set[int]:
        """Read what this or another process has stored since last time. Returns the questions touched."""
        entries = self._store.entries(self.revision)
        if not entries:
            return set()
        ids = self._current([entry.concept_id for entry in entries])
        for concept_id, entry in zip(ids, entries, strict=True):
            asked = entry.route in ("informative", "check")
            if entry.undoes is not None:
                self.undone[entry.undoes] = entry
                self.requests -= asked
                continue
            self.steps[entry.step] = entry
            self.requests += asked
            self._history[entry.question].append((concept_id, entry))
            if entry.route == "check":
                self._checks[entry.question, concept_id] = None
        self.revision = entries[-1].step
        touched = {entry.question for entry in entries}
        for question in touched:
            self._replay(question)
        return touched

    def in_force(self, question: int, given: Iterable[str]) -> dict[str, str]:
        """Actions by concept id. A code that came with the form is accepted until someone rejects it."""
        held, entries = dict.fromkeys(given, "accept"), self.verdicts.get(question, {})
        return held | {id: e.action for id, e in entries.items() if e.action != "skip" or id not in held}

    def checks(self) -> list[bool]:
        """The present answers to the spot checks, oldest first."""
        answers = (self.verdicts[question].get(concept_id) for question, concept_id in self._checks)
        return [entry.action == "accept" for entry in answers if entry and entry.action in JUDGEMENTS]

    def latest(self) -> Entry | None:
        return next((e for step, e in reversed(self.steps.items()) if step not in self.undone), None)

    def _replay(self, question: int) -> None:
        verdicts = self.verdicts[question] = {}
        self.confirmed.pop(question, None)
        for concept_id, entry in self._history[question]:
            if entry.step in self.undone:
                continue
            if entry.action == "confirm":
                self.confirmed[question] = entry
            elif entry.action == "clear":
                verdicts.pop(concept_id, None)
                self.confirmed.pop(question, None)
            else:
                verdicts[concept_id] = entry
