"""The review page and the HTTP service. The web libraries are imported only when one of them starts."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats.item_columns import ColumnNames, chosen_columns

if TYPE_CHECKING:
    from ensemble import Ensemble

__all__ = ["review", "serve"]


def review(
    ensemble: "Ensemble",
    form_path: PathLike,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    decisions: PathLike | None = None,
    open_browser: bool = False,
    forget: bool = False,
    terms: bool | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    answers: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    column: ColumnNames = None,
    on_skip: Callable[[InputError], None] | None = None,
) -> None:
    """Serve the review page for a form until interrupted.

    `decisions` is the SQLite file that keeps the work; the default is `FORM.review.sqlite`, beside the form.
    A `host` other than loopback needs a `token`. `terms` reads whole terms, as `map` does; by default a
    plain list is read so. The last eight options are those of `read_documents`. Where one of
    these is left out, the review goes on with the value that it had. So it does with the library, exclusions,
    model, tools and members that the command last gave it, where the `ensemble` has none of its own.
    `forget` drops those.
    """
    from ensemble.web.review_page.form import Form
    from ensemble.web.review_page.restoring import restored
    from ensemble.web.review_page.serving import serve_review
    from ensemble.web.review_page.settings import READING, reading_options, recall, review_file

    columns = [f"{field}={name}" for field, name in chosen_columns(column).items()]
    given = (text_column, id_column, label_column, answers, sheet, encoding, columns, terms)
    remembered = recall(path := review_file(form_path, decisions))
    form = Form(
        form_path, **reading_options(dict(zip(READING, given, strict=True)), remembered), on_skip=on_skip
    )
    ensemble = ensemble if forget else restored(ensemble, form, remembered, path)
    set_up: dict[str, object] | None = {} if forget else None
    serve_review(
        ensemble, form, decisions, set_up, host=host, port=port, token=token, open_browser=open_browser
    )


def serve(
    ensemble: "Ensemble", *, host: str = "127.0.0.1", port: int = 8000, token: str | None = None
) -> None:
    """Serve the API and its playground until interrupted. A `host` other than loopback needs a `token`."""
    from ensemble.web.hosting import listen, run
    from ensemble.web.service.routes import service_app

    with listen(host, port, token) as listener:
        run(service_app(ensemble, token), listener, "The service", token)
