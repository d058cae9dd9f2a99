"""The review's SQLite file. Decisions are only ever added, so the file is also the audit trail."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ensemble.web.review_page.revisions import Question, pair_questions
from rysann.documents import Document
from rysann.errors import InputError, check_version
from rysann.files import PathLike

REVIEW_FORMAT = 1
_APPLICATION = int.from_bytes(b"rysn")
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {REVIEW_FORMAT}",
    "CREATE TABLE review AS SELECT lower(hex(randomblob(8))) AS id",
    """CREATE TABLE questions (
        key INTEGER PRIMARY KEY, doc_id TEXT NOT NULL, form TEXT NOT NULL, text TEXT NOT NULL,
        position INTEGER)""",
    """CREATE TABLE decisions (
        step INTEGER NOT NULL, question INTEGER NOT NULL REFERENCES questions, action TEXT NOT NULL,
        concept_id TEXT NOT NULL, name TEXT NOT NULL, route TEXT NOT NULL, probability REAL,
        reviewer TEXT NOT NULL, time TEXT NOT NULL, vocabulary TEXT NOT NULL, undoes INTEGER)""",
    "CREATE INDEX decisions_by_step ON decisions (step)",
)


class Entry(NamedTuple):
    """The entries of one `step` were made by one key press, and are undone together.

    `action` is accept, reject, skip or clear for a concept, confirm for a question, or undo for a step.
    `route` says how the person came to it: form, informative, check or search.
    """

    step: int
    question: int
    action: str
    concept_id: str
    name: str
    route: str
    probability: float | None
    reviewer: str
    time: str
    vocabulary: str
    undoes: int | None = None


class Store:
    """Callers take turns. Other processes may use the same file at the same time."""

    def __init__(self, path: PathLike):
        self.path = Path(path)
        with self._explained():
            self._database = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        try:
            self._prepare()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def enrol(self, documents: Sequence[Document]) -> list[int]:
        """A lasting key for each question: the one that it had before the form was edited, or a new one."""
        with self._writing() as database:
            keys = pair_questions(list(self.questions().values()), documents)
            database.execute("UPDATE questions SET position = NULL")
            save = "INSERT OR REPLACE INTO questions VALUES (?, ?, ?, ?, ?) RETURNING key"
            return [
                database.execute(save, (key, document.id, document.form, document.text, place)).fetchone()[0]
                for place, (key, document) in enumerate(zip(keys, documents, strict=True))
            ]

    def questions(self) -> dict[int, Question]:
        """Every question that the form has ever had."""
        with self._explained():
            rows = self._database.execute("SELECT * FROM questions ORDER BY position, key")
            return {row[0]: Question(*row) for row in rows}

    def add(self, entries: Sequence[Entry]) -> int:
        """Write one step, and return its number once it is on disk."""
        with self._writing() as database:
            (step,) = database.execute("SELECT coalesce(max(step), 0) + 1 FROM decisions").fetchone()
            rows = [entry._replace(step=step) for entry in entries]
            database.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return step

    def entries(self, after: int = 0) -> list[Entry]:
        with self._explained():
            query = "SELECT * FROM decisions WHERE step > ? ORDER BY step, rowid"
            return [Entry(*row) for row in self._database.execute(query, (after,))]

    def _prepare(self) -> None:
        with self._explained():
            # No write-ahead log: after a crash, a copy of the one file must still hold every decision.
            self._database.execute("PRAGMA synchronous = EXTRA")
        with self._writing() as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise InputError("not a rysann review file; choose another with --decisions", self.path)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            check_version(version, REVIEW_FORMAT, "review file", self.path)
            self.id: str = database.execute("SELECT id FROM review").fetchone()[0]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot keep decisions in this file: {error}", self.path) from error
