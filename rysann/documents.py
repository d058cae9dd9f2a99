"""The types that everything else passes around."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import Any, NamedTuple, Self

from rysann.errors import InputError

BATCH_CHARACTERS = 250_000
QUESTION_CHARACTERS = 1_000  # Every annotation repeats its question, so a longer one is cut.
MAIN, QUALIFIER = "main", "qualifier"
ATTRIBUTES = ("role", "experiencer", "certainty", "temporality", "reused_from", "form", "question", "rank")
log = logging.getLogger("rysann")


class RunnerUp(NamedTuple):
    """Another reading of an annotation's span."""

    concept_id: str
    name: str
    support: float
    uncertainty: float


class _Items(NamedTuple):
    doc_id: str
    start: int | None
    end: int | None
    text: str
    concept_id: str
    score: float = 1.0
    name: str = ""
    types: tuple[str, ...] = ()
    negated: bool | None = None
    matched_name: str = ""
    support: float | None = None
    uncertainty: float | None = None
    runners_up: tuple[RunnerUp, ...] = ()
    votes: tuple[str, ...] = ()


class Annotation(_Items):
    """A concept found in a document.

    Offsets count code points from 0 and exclude the end. Both are None for a concept with no span.
    `negated` is None where the source cannot tell. A combiner's `score` is a probability,
    and `votes` names the members that proposed the concept.

    It is a tuple of 14 items. The fields from `role` on are attributes beyond the tuple, as those of
    `os.stat_result` are, so unpacking, `==` and `_asdict` leave them out. They are empty where unknown.
    """

    role: str = ""
    experiencer: str = ""
    certainty: str = ""
    temporality: str = ""
    reused_from: str = ""
    form: str = ""
    question: str = ""
    rank: int | None = None

    def __new__(
        cls,
        doc_id: str,
        start: int | None,
        end: int | None,
        text: str,
        concept_id: str,
        score: float = 1.0,
        name: str = "",
        types: tuple[str, ...] = (),
        negated: bool | None = None,
        matched_name: str = "",
        support: float | None = None,
        uncertainty: float | None = None,
        runners_up: tuple[RunnerUp, ...] = (),
        votes: tuple[str, ...] = (),
        *,
        role: str = "",
        experiencer: str = "",
        certainty: str = "",
        temporality: str = "",
        reused_from: str = "",
        form: str = "",
        question: str = "",
        rank: int | None = None,
    ) -> Self:
        found = (doc_id, start, end, text, concept_id, score, name, types, negated, matched_name)
        self = tuple.__new__(cls, (*found, support, uncertainty, runners_up, votes))
        values = (role, experiencer, certainty, temporality, reused_from, form, question, rank)
        if any(values):
            vars(self).update(compress(zip(ATTRIBUTES, values, strict=True), values))
        return self

    def _replace(self, /, **changes: Any) -> Self:
        attributes = vars(self) | {name: changes.pop(name) for name in ATTRIBUTES if name in changes}
        changed = super()._replace(**changes)
        vars(changed).update(attributes)
        return changed

    __replace__ = _replace

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an annotation cannot be changed; use _replace({name}=...)")

    def __repr__(self) -> str:
        extra = "".join(f", {name}={value!r}" for name in ATTRIBUTES if (value := getattr(self, name)))
        return f"{super().__repr__()[:-1]}{extra})"


def set_attributes(annotations: Sequence[Annotation], **columns: Sequence[Any]) -> None:
    """Fill in annotations that were just made, from a list for each attribute. Empty values cost nothing."""
    for name, column in columns.items():
        if name not in ATTRIBUTES or len(column) != len(annotations):
            raise ValueError(f"{name} must be an attribute, with a value for each annotation")
        deque(map(object.__setattr__, compress(annotations, column), repeat(name), filter(None, column)), 0)


def moved(found: Annotation, doc_id: str, shift: int = 0) -> Annotation:
    """The same find in another document, or further on. It is many times quicker than `_replace`."""
    place = (doc_id, found[1] + shift, found[2] + shift) if shift else (doc_id, *found[1:3])  # type: ignore[operator]
    copy = tuple.__new__(Annotation, place + found[3:])
    if attributes := vars(found):
        vars(copy).update(attributes)
    return copy


def all_fields(annotation: Annotation) -> dict[str, Any]:
    """The items and attributes by name. `rank` is there only for a ranked annotation."""
    names = ATTRIBUTES if annotation.rank else ATTRIBUTES[:-1]
    return annotation._asdict() | {name: getattr(annotation, name) for name in names}


@dataclass(frozen=True, slots=True)
class Document:
    """One unit to annotate: a form question, an abstract, a note.

    `concepts` holds the gold ids as their source spells them, and is None for an unlabelled document.
    They may be given as any collection, or as one string with `|` between them.
    `mentions` holds the gold spans, where the source has them.

    Gold with alternatives is given as `required`, groups of ids of which any one is right, and `optional`,
    ids that are neither needed nor wrong. In a string, `|` stands between groups and `=` within one, as in
    `A=B|C`. Without `concepts`, these become the first id of each group.
    `context` is the question of an answer choice, or the heading of a matrix row, and `is_answer`
    tells the two apart. `is_question` marks an item of a form, whose annotations repeat its text.
    """

    id: str
    text: str
    form: str = ""
    concepts: frozenset[str] | None = None
    mentions: tuple[Annotation, ...] = ()
    required: tuple[frozenset[str], ...] = ()
    optional: frozenset[str] = frozenset()
    context: str = ""
    is_answer: bool = False
    is_question: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.concepts is not None and not isinstance(self.concepts, frozenset):
            object.__setattr__(self, "concepts", _gold_ids(self.concepts))
        if self.required == () and self.optional == frozenset():
            return
        given = _listed(self.required) if isinstance(self.required, str) else self.required
        groups = [] if is_missing(given) else [ids for ids in map(_alternatives, given) if ids]
        object.__setattr__(self, "required", tuple(map(frozenset, groups)))
        object.__setattr__(self, "optional", frozenset(_alternatives(self.optional)))
        if self.concepts is None and (groups or self.optional):
            object.__setattr__(self, "concepts", frozenset(ids[0] for ids in groups))


def question_of(document: Document) -> tuple[str, str]:
    """The `form` and `question` of its annotations. They are empty for a note.

    A short text that names its form is taken for a question too.
    """
    if not (document.is_question or document.form and len(document.text) <= QUESTION_CHARACTERS):
        return "", ""
    return _cut(document.form), _cut(document.text)


def _cut(text: str) -> str:
    return text if len(text) <= QUESTION_CHARACTERS else text[: QUESTION_CHARACTERS - 1] + "…"


def name_questions(annotations: Sequence[Annotation], documents: Sequence[Document]) -> None:
    """Fill in `form` and `question`, except where one id stands for several questions."""
    asked: dict[str, tuple[str, str]] = {}
    for document in documents:
        own = question_of(document)
        if asked.setdefault(document.id, own) != own:
            asked[document.id] = "", ""
    if annotations and any(question for _, question in asked.values()):
        forms, questions = zip(*[asked[found.doc_id] for found in annotations], strict=True)
        set_attributes(annotations, form=forms, question=questions)


def main_first(annotations: Iterable[Annotation]) -> list[Annotation]:
    """An annotation with no role counts as main."""
    return sorted(annotations, key=lambda found: found.role == QUALIFIER)


def marks_of(found: Annotation) -> list[str]:
    """In words, how it differs from a main concept that is plainly said of the patient now."""
    said = (found.role, "negated" * bool(found.negated), found.certainty, found.temporality)
    marks = [mark for mark in said if mark not in ("", MAIN, "certain", "recent")]
    return marks + ["other person"] * (found.experiencer not in ("", "patient"))


def groups_of(document: Document) -> tuple[frozenset[str], ...]:
    """What must be found in a document. A plain label is a group of one."""
    return document.required or tuple(frozenset([id]) for id in sorted(document.concepts or ()))


def labels_of(document: Document) -> tuple[list[list[str]], list[str]]:
    """The sorted groups and optional ids, to tell whether two documents are labelled alike."""
    return sorted(map(sorted, groups_of(document))), sorted(document.optional)


def _alternatives(given: Any) -> list[str]:
    return _listed(given.replace("=", "|") if isinstance(given, str) else given)


def _gold_ids(given: Any) -> frozenset[str] | None:
    """A string is read as a table's cell is, where an empty one means unlabelled."""
    ids = frozenset(_listed(given))
    return None if not ids and (isinstance(given, str) or is_missing(given)) else ids


def _listed(given: Any) -> list[str]:
    """Ids in the order given, or sorted if they have none."""
    if isinstance(given, str):
        return [id for id in map(str.strip, given.split("|")) if id]
    if is_missing(given):
        return []
    ids = list(given) if isinstance(given, Iterable) else [given]
    if wrong := [id for id in ids if not isinstance(id, str)]:
        raise InputError(f"a document's concepts must be a list of ids as strings, not {wrong[0]!r}")
    return sorted(ids) if isinstance(given, set | frozenset) else ids


def is_missing(value: object) -> bool:
    """Whether this is how pandas or polars gives an empty cell."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


def batches(documents: Iterable[Document], characters: int = BATCH_CHARACTERS) -> Iterator[list[Document]]:
    """Consecutive documents, in lists of about this many characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
