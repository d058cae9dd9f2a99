"""OGER, with the vocabulary's names as its term list."""

import csv
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ensemble.tools.live.adapter import Adapter, Annotate
from ensemble.tools.reader import Mention, span
from rysann.vocabulary.vocabulary import Concept

_SETTINGS: dict[str, dict[str, object]] = {
    "exact": {"normalize": "lowercase"},
    "stems": {"normalize": "lowercase stem-porter", "abbrev_detection": True},
}


def _start(concepts: Iterable[Concept], setting: str) -> Annotate:
    from oger.ctrl.parameters import ERParams
    from oger.er.entity_recognition import AbbrevDetector, EntityRecognizer

    with tempfile.TemporaryDirectory() as folder:
        terms = Path(folder, "terms.tsv")
        with terms.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", quotechar=None, quoting=csv.QUOTE_NONE, escapechar="\\")
            writer.writerows((c.id, name, "", "") for c in concepts for name in (c.name, *c.synonyms))
        options = ERParams(path=str(terms), field_format="4", **_SETTINGS[setting])
        recogniser = (AbbrevDetector if options.abbrev_detection else EntityRecognizer)(options)

    def mentions(text: str) -> Iterator[Mention]:
        recogniser.reset()
        for (start, end), (_, _, _, concept_id, _) in recogniser.recognize_entities(text):
            yield Mention(span(start, end), text[start:end], concept_id)

    return lambda texts: map(mentions, texts)


ADAPTER = Adapter(_start, tuple(_SETTINGS), ("OGER",))
