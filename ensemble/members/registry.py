"""Run all members on one batch."""

from collections.abc import Sequence

from ensemble.members.core import core_hits
from ensemble.members.fuzzy import fuzzy_hits
from ensemble.members.hits import Hits, no_hits, outside_hits
from ensemble.members.protocol import Member
from ensemble.members.stems import stem_hits
from ensemble.members.windows import content_of
from rysann.annotator import Annotator, analyse
from rysann.documents import Document
from rysann.text.abbreviations import spelled_out
from rysann.vocabulary.vocabulary import index_of

_MATCHERS = {"stems": stem_hits, "fuzzy": fuzzy_hits}


def run_members(
    core: Annotator, built_in: Sequence[str], tools: Sequence[Member], documents: Sequence[Document]
) -> Hits:
    """Members are numbered in the order given, the built-in ones first."""
    index = index_of(core.vocabulary)
    found = {}
    if built_in:
        spotted, outcome = analyse(core, documents)
        found["rysann"] = core_hits(spotted, outcome, len(documents), paper=core.parameters.preset == "paper")
        if wanted := set(built_in) & set(_MATCHERS):
            tokens = spelled_out(spotted.tokens, spotted.uses, len(documents))
            content = content_of(tokens, index)
            found |= {name: _MATCHERS[name](tokens, content, index) for name in wanted}
    parts = [*(found[name] for name in built_in), *(outside_hits(tool, documents, index) for tool in tools)]
    return Hits.join([no_hits(), *(part.by(number) for number, part in enumerate(parts))])
