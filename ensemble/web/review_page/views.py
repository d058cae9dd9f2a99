"""What the review page shows, as JSON."""

from typing import Any

import numpy as np

from ensemble.web.review_page.active_learning import estimate_precision
from ensemble.web.review_page.queue import ACCEPTED, REJECTED, SKIPPED, Filter
from ensemble.web.review_page.review import Sitting, account
from rysann.annotator import is_negated
from rysann.vocabulary.vocabulary import describe, index_of

View = dict[str, Any]
# A candidate that the combiner turns down is worth a glance only above this probability.
_LIKELY = 0.1
_MOST_UNLIKELY = 40
_LISTED, _PREVIEW = 60, 140


def progress(sitting: Sitting) -> View:
    board, ledger = sitting.board, sitting.ledger
    suggested, estimate = board.suggested(), estimate_precision(ledger.checks())
    coded = board.tally[:, ACCEPTED] > 0
    return {
        "revision": ledger.revision,
        "questions": len(sitting.keys),
        "confirmed": int(board.confirmed.sum()),
        "coded": int(coded.sum()),
        "uncoded": int((~coded & (suggested == 0)).sum()),
        "suggested": int(suggested.sum()),
        "accepted": int(board.tally[:, ACCEPTED].sum()),
        "rejected": int(board.tally[:, REJECTED].sum()),
        "skipped": int(board.tally[:, SKIPPED].sum()),
        "precision": estimate and estimate._asdict(),
        "training": sitting.retrainer.busy,
        "trained_on": board.ranking.judgements,
        "problem": sitting.retrainer.problem or board.ranking.problem,
        "form_edited": sitting.form.edited,
    }


def opening(sitting: Sitting) -> View:
    """What stays the same throughout, and where the work stopped."""
    latest = sitting.ledger.latest()
    place = sitting.places.get(latest.question) if latest else None
    if place is None or sitting.board.confirmed[place]:
        place = sitting.board.neighbour("open", -1 if place is None else place, False)
    return {
        "id": sitting.store.id,
        "form": sitting.form.path.name,
        "writable": sitting.form.writable,
        "store": sitting.store.path.name,
        "vocabulary": sitting.release,
        "reviewer": account(),
        "set_aside": sum(map(len, sitting.set_aside().values())),
        "order": latest.route if latest and latest.route in ("informative", "check") else "form",
        "resume": sitting.keys[place or 0],
    }


def listing(sitting: Sitting, kind: Filter, words: str, around: int, page: int | None) -> View:
    """A page of the matching questions; by default the one at this place in the form."""
    board, documents = sitting.board, sitting.form.documents
    places = board.matching(kind).nonzero()[0]
    if wanted := words.casefold().strip():
        places = places[
            [wanted in f"{documents[p].id} {documents[p].text}".casefold() for p in places.tolist()]
        ]
    pages = max(-(-len(places) // _LISTED), 1)
    page = min(int(places.searchsorted(around)) // _LISTED if page is None else page, pages - 1)
    suggested = board.suggested()
    rows = [
        {
            "key": sitting.keys[place],
            "number": place + 1,
            "text": documents[place].text[:_PREVIEW],
            "confirmed": bool(board.confirmed[place]),
            "accepted": int(board.tally[place, ACCEPTED]),
            "suggested": int(suggested[place]),
        }
        for place in places[page * _LISTED : (page + 1) * _LISTED].tolist()
    ]
    return {"total": len(places), "page": page, "pages": pages, "rows": rows}


def question(sitting: Sitting, place: int, asked: int | None = None) -> View:
    """`asked` is the row of a candidate that must be shown, however unlikely."""
    document, board = sitting.form.documents[place], sitting.board
    earlier = _earlier_wording(sitting, place)
    candidates = _candidates(sitting, place, asked, earlier["verdicts"] if earlier else {})
    return {
        "key": sitting.keys[place],
        "number": place + 1,
        "id": document.id,
        "form": document.form,
        "text": document.text,
        "confirmed": bool(board.confirmed[place]),
        "earlier": earlier,
        "members": board.ranking.members,
        "candidates": candidates,
    }


def _candidates(sitting: Sitting, place: int, asked: int | None, earlier: dict[str, str]) -> list[View]:
    board, ranking, verdicts = sitting.board, sitting.board.ranking, sitting.verdicts(place)
    rows = np.arange(*board.bounds[place : place + 2])
    rows = rows[(-ranking.probability[rows]).argsort(kind="stable")]
    named = dict(zip(verdicts | earlier, sitting.numbers(verdicts | earlier), strict=True))
    likely = ranking.accepted[rows] | (rows == asked) | np.isin(ranking.concept[rows], list(named.values()))
    if not board.confirmed[place]:
        likely |= ranking.probability[rows] >= _LIKELY
    kept = likely | ((~likely).cumsum() <= _MOST_UNLIKELY)
    rows, likely = rows[kept], likely[kept]
    others = [number for number in named.values() if number >= 0 and number not in ranking.concept[rows]]
    concepts = describe(index_of(sitting.vocabulary), np.append(ranking.concept[rows], others).astype(int))
    views: list[View] = [
        {"id": c.id, "name": c.name, "types": c.types, "definition": c.definition} for c in concepts
    ]
    views += [
        {"id": id, "name": id, "types": (), "definition": "Not in this vocabulary."}
        for id, number in named.items()
        if number < 0
    ]
    for view in views:
        view.update(probability=None, suggested=False, likely=True, asked=False, votes=[], spans=[])
    spans = [ranking.spans[ranking.offsets[row] : ranking.offsets[row + 1]] for row in rows]
    starts = np.concatenate([np.zeros(0, int), *(found[:, 0] for found in spans)])
    by_rule = iter(is_negated(sitting.form.documents[place].text, starts).tolist())
    for view, row, shown, found in zip(views, rows.tolist(), likely.tolist(), spans, strict=False):
        view.update(
            probability=float(ranking.probability[row]),
            suggested=bool(ranking.accepted[row] and not board.confirmed[place]),
            likely=shown,
            asked=row == asked,
            votes=[name for name, voted in zip(ranking.members, ranking.votes[row], strict=True) if voted],
            spans=[
                {"start": a, "end": b, "negated": next(by_rule) or said > 0} for a, b, said in found.tolist()
            ],
        )
    entries = sitting.ledger.verdicts.get(sitting.keys[place], {})
    for view in views:
        entry = entries.get(view["id"])
        view.update(
            verdict=verdicts.get(view["id"]),
            reviewer=entry and entry.reviewer,
            in_form=view["id"] in sitting.given.get(place, {}).values(),
        )
    return views


def _earlier_wording(sitting: Sitting, place: int) -> View | None:
    """Judgements of a vanished question with this id. They are shown as a hint, and never applied."""
    for key, entries in reversed(sitting.set_aside().items()):
        old = sitting.questions.get(key)
        if old and old.id == sitting.form.documents[place].id:
            found = sitting.ledger.verdicts[key].items()
            return {"text": old.text, "verdicts": {id: e.action for id, e in found if e in entries}}
    return None
