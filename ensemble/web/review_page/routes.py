"""The HTTP side of the review page."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import FastAPI, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from ensemble.web.hosting import new_app
from ensemble.web.review_page import downloads, views
from ensemble.web.review_page.queue import Filter, Order
from ensemble.web.review_page.review import Review
from ensemble.web.review_page.views import View

MAX_BYTES = 100_000
Reviewer = Annotated[str, Field(max_length=100)]
ConceptId = Annotated[str, Field(min_length=1, max_length=300)]
Words = Annotated[str, Query(max_length=200)]


class Change(BaseModel):
    """`review` is the id of the review that the page was loaded from."""

    model_config = ConfigDict(extra="forbid")
    review: str | None = None
    reviewer: Reviewer = ""


class Decision(Change):
    question: int
    verdicts: dict[ConceptId, Literal["accept", "reject", "skip", "clear"]] = Field({}, max_length=1000)
    confirm: bool = False
    route: Literal["form", "informative", "check", "search"] = "form"


class Undo(Change):
    step: int


def review_app(review: Review, token: str | None = None) -> FastAPI:
    app = new_app(
        Path(__file__).with_name("static"), {"/": "review.html"}, token, MAX_BYTES, openapi_url=None
    )

    def check_review(change: Change) -> None:
        if change.review not in (None, review.store.id):
            raise HTTPException(409, "another review now runs at this address; reload the page")

    @app.get("/api/review")
    def overview() -> View:
        with review.turn():
            return views.overview(review)

    @app.get("/api/progress")
    def progress() -> View:
        with review.turn():
            return views.progress(review)

    @app.get("/api/questions")
    def listing(
        filter: Filter = "all",
        q: Words = "",
        around: int = 0,
        page: Annotated[int | None, Query(ge=0)] = None,
    ) -> View:
        with review.turn():
            return views.listing(review, filter, q, review.places.get(around, 0), page)

    @app.get("/api/questions/{key}")
    def question(key: int) -> View:
        with review.turn():
            return views.question(review, review.place(key))

    @app.get("/api/next")
    def following(order: Order = "form", filter: Filter = "all", after: int = 0, back: bool = False) -> View:
        with review.turn():
            queue = review.queue
            if order == "form":
                place = queue.neighbour(filter, review.places.get(after, -1), back)
                return {
                    "question": None if place is None else views.question(review, place),
                    "route": "form",
                }
            request = queue.request(order, filter, review.ledger.requests)
            if request is None:
                return {"question": None, "route": order}
            return {
                "question": views.question(review, int(queue.ranking.document[request.row]), request.row),
                "route": "check" if request.check else "informative",
            }

    @app.post("/api/decisions")
    def decide(body: Decision) -> View:
        check_review(body)
        with review.turn():
            step = review.decide(
                body.question, body.verdicts, body.confirm, body.route, body.reviewer.strip()
            )
            question = views.question(review, review.place(body.question))
            return {"step": step, "question": question, "progress": views.progress(review)}

    @app.post("/api/undo")
    def undo(body: Undo) -> View:
        check_review(body)
        with review.turn():
            entry = review.undo(body.step, body.reviewer.strip())
            question = views.question(review, review.place(entry.question))
            return {"question": question, "progress": views.progress(review)}

    @app.get("/api/search")
    def search(q: Words) -> list[View]:
        return [concept._asdict() for concept in review.vocabulary.search(q, 8)]

    @app.get("/download/{kind}")
    def download(kind: Literal["form", "judgements", "model", "audit", "history"]) -> Response:
        with TemporaryDirectory() as folder:
            path = downloads.WRITERS[kind](review, Path(folder))
            disposition = f"attachment; filename*=UTF-8''{quote(path.name, safe='', errors='replace')}"
            headers = {"Content-Disposition": disposition}
            return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)

    return app
