"""Gilda, with the vocabulary's names as its terms."""

from collections.abc import Iterable, Iterator

from ensemble.tools.live.adapter import Adapter, Annotate
from ensemble.tools.reader import Mention, span
from rysann.vocabulary.vocabulary import Concept


def _start(concepts: Iterable[Concept], setting: str) -> Annotate:
    from gilda import Grounder, Term
    from gilda.ner import annotate
    from gilda.process import normalize

    grounder = Grounder(
        Term(normal, name, "X", concept.id, concept.name, "synonym" if place else "name", "rysann")
        for concept in concepts
        for place, name in enumerate((concept.name, *concept.synonyms))
        if (normal := normalize(name)).strip()
    )
    # Its disambiguation models are a download, and know only its own terms.
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}

    def mentions(text: str) -> Iterator[Mention]:
        # Its tokenizer respells double quotes, and then may fail to find them in the text.
        plain = text.replace('"', " ").replace("''", "  ").replace("``", "  ")
        for found in annotate(plain, grounder=grounder):
            for match in found.matches:
                yield Mention(
                    span(found.start, found.end), text[found.start : found.end], match.term.id, match.score
                )

    return lambda texts: map(mentions, texts)


ADAPTER = Adapter(_start, packages=("gilda",))
