"""The files that a review gives. Each writer puts its file in a folder, and returns the path."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ensemble.web.review_page.review import Review
from rysann.annotator import cards_for
from rysann.documents import Annotation
from rysann.errors import InputError
from rysann.formats import Code, write_annotations, write_judgements
from rysann.formats.tables.delimited import as_text
from rysann.vocabulary.vocabulary import index_of

_TRAINING_SECONDS = 120
_STATUS = {"accept": "confirmed", "reject": "rejected"}


class Choice(NamedTuple):
    """A row of the audit table."""

    doc_id: str
    question: str
    concept_id: str
    name: str
    status: str
    chosen_by: str
    reviewer: str
    time: str
    probability: float | None
    vocabulary: str


def choices(review: Review) -> list[Choice]:
    """Every code and every rejection, in form order."""
    with review.turn():
        ranking, rows, index = (
            review.queue.ranking,
            review.queue.suggestions(),
            index_of(review.vocabulary),
        )
        found: dict[int, list[tuple]] = defaultdict(list)
        for place in review.decided():
            entries, verdicts = review.ledger.verdicts.get(review.keys[place], {}), review.verdicts(place)
            for (id, action), number in zip(verdicts.items(), review.numbers(verdicts), strict=True):
                if (e := entries.get(id)) and e.action in _STATUS:
                    chooser = ("person", e.reviewer, e.time, e.probability, e.vocabulary)
                    found[place].append((id, e.name, _STATUS[action], *chooser))
                elif action == "accept":
                    name = cards_for(index, np.array([number]))[1][0] if number >= 0 else ""
                    found[place].append((id, name, "confirmed", "form", "", "", None, ""))
    ids, names, _ = cards_for(index, ranking.concept[rows])
    for row, id, name in zip(rows.tolist(), ids, names, strict=True):
        chooser = (
            ranking.author,
            "",
            ranking.time,
            round(float(ranking.probability[row]), 4),
            review.release,
        )
        found[int(ranking.document[row])].append((id, name, "suggested", *chooser))
    return [
        Choice(document.id, document.text, *rest)
        for place, document in enumerate(review.form.documents)
        for rest in found.get(place, ())
    ]


def coded_form(review: Review, folder: Path) -> Path:
    form = review.form
    by_question: dict[str, list[Choice]] = {document.id: [] for document in form.documents}
    rejected = defaultdict(set)
    for choice in choices(review):
        if choice.status == "rejected":
            rejected[choice.doc_id].add(choice.concept_id)
        else:
            by_question[choice.doc_id].append(choice)
    if not form.writable:
        path = folder / form.name_with("coded", ".tsv")
        write_annotations(path, ((d, [_annotation(c) for c in by_question[d.id]]) for d in form.documents))
        return path
    # The form may spell an id its own way, or hold an obsolete one.
    for place, spellings in review.given.items():
        doc_id = form.documents[place].id
        rejected[doc_id] |= {spelling for spelling, id in spellings.items() if id in rejected[doc_id]}
        by_question[doc_id] = [c for c in by_question[doc_id] if c.concept_id not in spellings.values()]
    codes = {
        doc_id: [Code(c.concept_id, c.name, c.status == "confirmed") for c in chosen]
        for doc_id, chosen in by_question.items()
    }
    form.write(path := folder / form.name_with("coded"), codes, rejected)
    return path


def judgements(review: Review, folder: Path) -> Path:
    with review.turn():
        judged = review.judgements()
    write_judgements(path := folder / review.form.name_with("judgements", ".tsv"), judged)
    return path


def model(review: Review, folder: Path) -> Path:
    if not review.retrainer.wait(_TRAINING_SECONDS):
        raise InputError("the model is still learning from new decisions; pause, then try again")
    ranking = review.queue.ranking
    if review.retrainer.problem or ranking.model is None:
        cause = review.retrainer.problem or ranking.problem or "accept and reject some candidates first"
        raise InputError(f"there is no trained model yet: {cause}")
    ranking.model.save(path := folder / review.form.name_with("model", ""))
    return path


def audit(review: Review, folder: Path) -> Path:
    return _table(folder / review.form.name_with("audit", ".csv"), Choice._fields, choices(review))


def history(review: Review, folder: Path) -> Path:
    """Every step ever stored, also those undone and those on questions that the form has lost."""
    with review.turn():
        entries, questions = review.store.entries(), review.store.questions()
    header = ("step", "doc_id", "question", "in_form", "action", "concept_id", "name", "route", "probability")
    rows = (
        (
            e.step,
            questions[e.question].id,
            questions[e.question].text,
            int(e.question in review.places),
            *e[2:11],
        )
        for e in entries
    )
    path = folder / review.form.name_with("history", ".csv")
    return _table(path, (*header, "reviewer", "time", "vocabulary", "undoes"), rows)


def _annotation(choice: Choice) -> Annotation:
    score, by = (
        (choice.probability or 0.0, "model") if choice.status == "suggested" else (1.0, choice.chosen_by)
    )
    return Annotation(choice.doc_id, None, None, "", choice.concept_id, score, choice.name, votes=(by,))


def _table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return path


WRITERS: dict[str, Callable[[Review, Path], Path]] = {
    "form": coded_form,
    "judgements": judgements,
    "model": model,
    "audit": audit,
    "history": history,
}
