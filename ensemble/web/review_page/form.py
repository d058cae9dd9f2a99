"""The input under review, as it was when the review began."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike, read_bytes
from rysann.formats import Code, is_form, read_documents, write_form


class Form:
    """A corpus or a folder can be reviewed too, but only a form proper is `writable` in its own format."""

    def __init__(
        self,
        path: PathLike,
        *,
        answers: bool = False,
        on_skip: Callable[[InputError], None] | None = None,
        **columns: Any,
    ):
        if str(path) == "-":
            raise InputError("a review needs a file, not standard input")
        self.path, self._columns = Path(path).absolute(), columns
        self.options = {**columns, "answers": answers}
        self.documents = _choices_in_place(read_documents(path, on_skip=on_skip, **self.options))
        self.writable = is_form(path, **columns)
        self._content = read_bytes(path) if self.writable else b""
        self._stamp = self._current_stamp()

    @property
    def edited(self) -> bool:
        return self.writable and self._current_stamp() != self._stamp

    def name_with(self, word: str, extension: str | None = None) -> str:
        """`form.csv.gz` becomes `form.WORD.csv.gz`, or `form.WORD` and the given extension."""
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return f"{stem}.{word}{self.path.name.removeprefix(stem) if extension is None else extension}"

    def write(
        self, path: Path, codes: Mapping[str, Sequence[Code]], rejected: Mapping[str, Collection[str]]
    ) -> None:
        with TemporaryDirectory() as folder:
            source = Path(folder, self.path.name)
            source.write_bytes(self._content)
            write_form(source, path, codes, rejected=rejected, **self._columns)

    def _current_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


def _choices_in_place(documents: Sequence[Document]) -> list[Document]:
    """Each answer choice after its question. ODM keeps its code lists at the end."""
    groups: list[list[Document]] = []
    first: dict[str, list[Document]] = {}
    for document in documents:
        if document.is_answer and groups and groups[-1][0].text == document.context:
            groups[-1].append(document)
        elif document.is_answer and document.context in first:
            first[document.context].append(document)
        else:
            groups.append([document])
            if not document.is_answer:
                first.setdefault(document.text, groups[-1])
    return [document for group in groups for document in group]
