"""What the review page shows, as JSON."""

from typing import Any

import numpy as np

from ensemble.web.review_page.active_learning import estimate_precision
from ensemble.web.review_page.queue import ACCEPTED, REJECTED, SKIPPED, Filter
from ensemble.web.review_page.review import Review, account
from rysann.annotator import is_negated
from rysann.vocabulary.vocabulary import describe, index_of

View = dict[str, Any]
# A candidate that the combiner turns down is worth a glance only above this probability.
_LIKELY = 0.1
_MOST_UNLIKELY = 40
_LISTED, _PREVIEW = 60, 140


def progress(review: Review) -> View:
    queue, ledger = review.queue, review.ledger
    suggested, estimate = queue.suggested(), estimate_precision(ledger.checks())
    coded = queue.counts[:, ACCEPTED] > 0
    return {
        "revision": ledger.revision,
        "questions": len(review.keys),
        "confirmed": int(queue.confirmed.sum()),
        "coded": int(coded.sum()),
        "uncoded": int((~coded & (suggested == 0)).sum()),
        "suggested": int(suggested.sum()),
        "accepted": int(queue.counts[:, ACCEPTED].sum()),
        "rejected": int(queue.counts[:, REJECTED].sum()),
        "skipped": int(queue.counts[:, SKIPPED].sum()),
        "precision": estimate and estimate._asdict(),
        "training": review.retrainer.busy,
        "trained_on": queue.ranking.judgements,
        "problem": review.retrainer.problem or queue.ranking.problem,
        "form_edited": review.form.edited,
    }


def overview(review: Review) -> View:
    """What stays the same throughout, and where the work stopped."""
    latest = review.ledger.latest()
    place = review.places.get(latest.question) if latest else None
    if place is None or review.queue.confirmed[place]:
        place = review.queue.neighbour("open", -1 if place is None else place, False)
    return {
        "id": review.store.id,
        "form": review.form.path.name,
        "writable": review.form.writable,
        "store": review.store.path.name,
        "vocabulary": review.release,
        "reviewer": account(),
        "set_aside": sum(map(len, review.set_aside().values())),
        "order": latest.route if latest and latest.route in ("informative", "check") else "form",
        "resume": review.keys[place or 0],
    }


def listing(review: Review, kind: Filter, words: str, around: int, page: int | None) -> View:
    """A page of the matching questions; by default the one at this place in the form."""
    queue, documents = review.queue, review.form.documents
    places = queue.matching(kind).nonzero()[0]
    if wanted := words.casefold().strip():
        places = places[
            [wanted in f"{documents[p].id} {documents[p].text}".casefold() for p in places.tolist()]
        ]
    pages = max(-(-len(places) // _LISTED), 1)
    page = min(int(places.searchsorted(around)) // _LISTED if page is None else page, pages - 1)
    suggested = queue.suggested()
    rows = [
        {
            "key": review.keys[place],
            "number": place + 1,
            "text": documents[place].text[:_PREVIEW],
            "confirmed": bool(queue.confirmed[place]),
            "accepted": int(queue.counts[place, ACCEPTED]),
            "suggested": int(suggested[place]),
        }
        for place in places[page * _LISTED : (page + 1) * _LISTED].tolist()
    ]
    return {"total": len(places), "page": page, "pages": pages, "rows": rows}


def question(review: Review, place: int, asked: int | None = None) -> View:
    """`asked` is the row of a candidate that must be shown, however unlikely."""
    document, queue = review.form.documents[place], review.queue
    earlier = _earlier_wording(review, place)
    candidates = _candidates(review, place, asked, earlier["verdicts"] if earlier else {})
    return {
        "key": review.keys[place],
        "number": place + 1,
        "id": document.id,
        "form": document.form,
        "text": document.text,
        "confirmed": bool(queue.confirmed[place]),
        "earlier": earlier,
        "members": queue.ranking.members,
        "candidates": candidates,
    }


def _candidates(review: Review, place: int, asked: int | None, earlier: dict[str, str]) -> list[View]:
    queue, ranking, verdicts = review.queue, review.queue.ranking, review.verdicts(place)
    rows = np.arange(*queue.bounds[place : place + 2])
    rows = rows[(-ranking.probability[rows]).argsort(kind="stable")]
    named = dict(zip(verdicts | earlier, review.numbers(verdicts | earlier), strict=True))
    likely = ranking.accepted[rows] | (rows == asked) | np.isin(ranking.concept[rows], list(named.values()))
    if not queue.confirmed[place]:
        likely |= ranking.probability[rows] >= _LIKELY
    kept = likely | ((~likely).cumsum() <= _MOST_UNLIKELY)
    rows, likely = rows[kept], likely[kept]
    others = [number for number in named.values() if number >= 0 and number not in ranking.concept[rows]]
    concepts = describe(index_of(review.vocabulary), np.append(ranking.concept[rows], others).astype(int))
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
    by_rule = iter(is_negated(review.form.documents[place].text, starts).tolist())
    for view, row, shown, found in zip(views, rows.tolist(), likely.tolist(), spans, strict=False):
        view.update(
            probability=float(ranking.probability[row]),
            suggested=bool(ranking.accepted[row] and not queue.confirmed[place]),
            likely=shown,
            asked=row == asked,
            votes=[name for name, voted in zip(ranking.members, ranking.votes[row], strict=True) if voted],
            spans=[
                {"start": a, "end": b, "negated": next(by_rule) or said > 0} for a, b, said in found.tolist()
            ],
        )
    entries = review.ledger.verdicts.get(review.keys[place], {})
    for view in views:
        entry = entries.get(view["id"])
        view.update(
            verdict=verdicts.get(view["id"]),
            reviewer=entry and entry.reviewer,
            in_form=view["id"] in review.given.get(place, {}).values(),
        )
    return views


def _earlier_wording(review: Review, place: int) -> View | None:
    """Judgements of a vanished question with this id. They are shown as a hint, and never applied."""
    for key, entries in reversed(review.set_aside().items()):
        old = review.questions.get(key)
        if old and old.id == review.form.documents[place].id:
            found = review.ledger.verdicts[key].items()
            return {"text": old.text, "verdicts": {id: e.action for id, e in found if e in entries}}
    return None
