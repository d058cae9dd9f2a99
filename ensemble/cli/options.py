"""Options that mean the same in every command, in groups that open what they name."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ensemble.cli.messages import log, skip

if TYPE_CHECKING:
    import rysann
    from ensemble.ensemble import Ensemble
    from ensemble.library.library import Library
    from ensemble.tools import ToolOutput


def option(*names: str, help: str, metavar: str | None = None, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, **more)


def flag(name: str, help: str, panel: str | None = None) -> Any:
    return option(name, help=help, metavar="", panel=panel)


def _in(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return option(*names, help=help, metavar=metavar, panel=panel)


_INPUTS = "Forms, tables, texts or folders; - for standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT", help=_INPUTS)]
Json = Annotated[bool, flag("--json", "Print JSON.")]
Seed = Annotated[int, option(metavar="N", min=0, max=2**32 - 1, help="Seed of every random choice.")]
Size = Annotated[int | None, option(metavar="N", min=2, help="Train on a sample of N labelled candidates.")]
TpRatio = Annotated[float | None, option(metavar="R", help="The sample's share of correct candidates.")]
Texts = list[str] | None
Sheet = Annotated[str | None, _in("Input", "NAME", "The sheet of a workbook to read.")]
Encoding = Annotated[str | None, _in("Input", "NAME", "That of the input, such as cp1251.")]
ContextColumn = Annotated[
    str | None, _in("Input", "NAME", "The column with the question that a term answers.")
]


def split(values: Texts) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def typed(options: dict[str, Any]) -> list[str]:
    """The options as they would be typed, for a command to suggest."""
    words: list[str] = []
    for name, value in options.items():
        if value and (name, value) != ("language", "ENG"):
            flag = "--" + name.replace("_", "-")
            for each in value if isinstance(value, list) else [value]:
                words += [flag] if each is True else [flag, str(each)]
    return words


_COLUMN = "The column of the section, parent, unit, specimen or choices; repeatable."


@dataclass
class Columns:
    text_column: Annotated[str | None, _in("Input", "NAME", "The column that holds the text.")] = None
    id_column: Annotated[str | None, _in("Input", "NAME", "The column that holds the document id.")] = None
    label_column: Annotated[str | None, _in("Input", "NAME", "The column that holds gold concepts.")] = None
    column: Annotated[Texts, _in("Input", "FIELD=NAME", _COLUMN)] = None
    answers: Annotated[bool, flag("--answers", "Also read answer choices and code lists.", "Input")] = False
    sheet: Sheet = None
    encoding: Encoding = None

    def keywords(self) -> dict[str, Any]:
        return {**asdict(self), "on_skip": skip}

    def read(self, inputs: Sequence[str]) -> list["rysann.Document"]:
        from rysann.formats import read_documents

        return read_documents(inputs, **self.keywords())

    def library(self, paths: Sequence[str], answers: bool = True) -> "Library":
        from ensemble.library.library import Library

        names = {
            "text_column": self.text_column,
            "id_column": self.id_column,
            "label_column": self.label_column,
        }
        library = Library(
            paths, **names, column=self.column, answers=answers, encoding=self.encoding, on_skip=skip
        )
        log.info("%r", library)
        return library


@dataclass
class Terms:
    terms: Annotated[
        bool, flag("--terms", "Read whole terms, as map does. A column `term` implies it.", "Input")
    ] = False
    context_column: ContextColumn = None

    def read(self, inputs: Sequence[str], columns: Columns) -> list["rysann.Document"]:
        from rysann.formats import stream_terms

        if not (self.terms or self.context_column):
            return columns.read(inputs)
        return list(stream_terms(inputs, context_column=self.context_column, **columns.keywords()))


@dataclass
class Filters:
    root: Annotated[Texts, _in("Vocabulary", "ID", "Keep only this concept and its descendants.")] = None
    types: Annotated[Texts, _in("Vocabulary", "A,B", "Keep only concepts of these types.")] = None
    sources: Annotated[
        Texts, _in("Vocabulary", "A,B", "Keep only these sources of UMLS, RxNorm or OMOP.")
    ] = None
    language: Annotated[str, _in("Vocabulary", "LAT", "Keep only names in this language.")] = "ENG"
    prefer: Annotated[Texts, _in("Vocabulary", "A,B", "Sources or id prefixes that win a shared name.")] = (
        None
    )
    # Shared with the input, so they alone choose no other vocabulary.
    sheet: Sheet = field(default=None, compare=False)
    encoding: Encoding = field(default=None, compare=False)

    def keywords(self) -> dict[str, Any]:
        # A comma before a space belongs to a name, as in "Amino Acid, Peptide, or Protein".
        parts = [part for value in self.types or () for part in re.split(r",(?! )|, +(?=T\d{3}\b)", value)]
        lists = {"roots": split(self.root), "types": parts, "sources": split(self.sources)}
        reading = {"sheet": self.sheet, "encoding": self.encoding}
        return {**lists, **reading, "language": self.language, "prefer": split(self.prefer)}


_VOCAB = "A source file, an index, a downloaded name or a MongoDB URI. Default: HPO."


def _vocabulary_of(model: str) -> str | None:
    from ensemble.lineup import source_for
    from ensemble.scoring.model import Model

    return source_for(Model.load(model))


@dataclass
class Vocabulary(Filters):
    vocab: Annotated[Texts, _in("Vocabulary", "V", _VOCAB)] = None

    def open(self, model: str | None = None) -> "rysann.Vocabulary":
        """With none given, it is that of the `model`."""
        from rysann import Vocabulary

        source = self.vocab or (_vocabulary_of(model) if model else None)
        vocabulary = Vocabulary.open(source, **self.keywords())
        log.info("Vocabulary: %r", vocabulary)
        return vocabulary

    def files(self) -> list[str]:
        return self.vocab or []

    def files_read(self) -> list[Path]:
        from rysann.vocabulary.publishers import files_of

        return [file for given in self.files() for file in files_of(Path(given))]


@dataclass
class Tools:
    tool: Annotated[Texts, _in("Members", "[NAME=]PATH", "Another annotator's output; repeatable.")] = None
    tools: Annotated[Texts, _in("Members", "DIR", "A folder with one entry for each tool.")] = None

    def paths(self) -> dict[str, Path]:
        from ensemble.tools.saved_output import tool_paths

        return tool_paths(self.tool or (), self.tools or ())

    def files(self) -> list[str]:
        return [str(file) for path in self.paths().values() for file in (path, *path.rglob("*"))]

    def read(
        self, documents: Sequence["rysann.Document"], vocabulary: "rysann.Vocabulary"
    ) -> list["ToolOutput"]:
        from ensemble.tools import read_tools

        return read_tools(self.paths(), documents, vocabulary)


_MEMBERS = "Built-in members to run, among rysann, stems, fuzzy, shorthand, meaning and reuse; or none."
_LIVE = "Run an installed annotator, such as gilda, oger, fasthpocr or spacy=PIPELINE; repeatable."
Live = Annotated[Texts, _in("Members", "NAME[=SETTING]", _LIVE)]
_PRESET = "paper runs both methods as published."


@dataclass
class Members:
    members: Annotated[str | None, _in("Members", "A,B", _MEMBERS)] = None
    live: Live = None
    preset: Annotated[Literal["default", "paper"] | None, _in("Members", None, _PRESET)] = None
    parameters: Annotated[str | None, _in("Members", "FILE", "Parameters from rysann tune.")] = None
    abbreviations: Annotated[str | None, _in("Members", "FILE", "A table of short and long forms.")] = None
    triggers: Annotated[str | None, _in("Members", "FILE", "More phrases that mark context.")] = None
    nested: Annotated[bool, flag("--nested", "Keep matches inside longer ones.", "Members")] = False

    def ensemble(
        self, vocabulary: "rysann.Vocabulary", tools: Sequence["ToolOutput"] = (), **fusion: Any
    ) -> "Ensemble":
        from ensemble.ensemble import Ensemble
        from rysann import Parameters
        from rysann.formats import read_abbreviations

        members = None if self.members is None else split([self.members.lower()])
        return Ensemble(
            vocabulary,
            members=() if members == ["none"] else members,
            tools=tools,
            live=self.live or (),
            preset=self.preset,
            parameters=Parameters.load(self.parameters) if self.parameters else None,
            abbreviations=read_abbreviations(self.abbreviations) if self.abbreviations else None,
            nested=self.nested,
            triggers=self.triggers,
            **fusion,
        )


LIBRARY = "Coded questions to reuse: a table, form, folder or review file; repeatable."
_MERGE = "Fuse by votes: union, intersection, majority, or a least number of them."


@dataclass
class Fusion:
    model: Annotated[str | None, _in("Fusion", "FILE", "A combiner from rysann train.")] = None
    merge: Annotated[str | None, _in("Fusion", "RULE", _MERGE)] = None
    threshold: Annotated[float | None, _in("Fusion", "P", "Accept from this probability on.")] = None
    library: Annotated[Texts, _in("Fusion", "PATH", LIBRARY)] = None

    def keywords(self, columns: Columns | None = None) -> dict[str, Any]:
        """For `Ensemble`. A library's table may have the input's columns."""
        return asdict(self) | {
            "library": (columns or Columns()).library(self.library) if self.library else None
        }


_EXCLUDE = "Concepts never to give: one id a line, or a table."
_DESCENDANTS = "Also exclude their narrower concepts."
MainOnly = Annotated[bool, flag("--main-only", "Leave out qualifiers, such as severity and units.", "Fusion")]


@dataclass
class Excluding:
    exclude: Annotated[str | None, _in("Fusion", "FILE", _EXCLUDE)] = None
    exclude_descendants: Annotated[bool, flag("--exclude-descendants", _DESCENDANTS, "Fusion")] = False


_JOBS = "Worker processes; -1 for one on each core. Default: 1, or up to 4 for a study."


@dataclass
class Workers:
    jobs: Annotated[int | None, _in("Workers", "N", _JOBS, "--jobs", "-j")] = None
    scheduler: Annotated[str | None, _in("Workers", "ADDRESS", "A Dask scheduler: tcp://HOST:PORT.")] = None

    def keywords(self, usual_jobs: int = 1) -> dict[str, Any]:
        usual = 1 if self.scheduler else usual_jobs
        return {"jobs": usual if self.jobs is None else self.jobs, "scheduler": self.scheduler}
