"""FastHPOCR, with an index of the vocabulary's names."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ensemble.tools.live.adapter import Adapter, Annotate
from ensemble.tools.reader import Mention, span
from rysann.vocabulary.vocabulary import Concept

_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
# It misplaces a match that lies past its 10,000th word, so a long text is cut, best at a sentence's end.
_STRETCH = re.compile(r".{1,5000}(?:\Z|\. )|.{1,5000} |.{5000}")


def _start(concepts: Iterable[Concept], setting: str) -> Annotate:
    from FastHPOCR.HPOAnnotator import HPOAnnotator
    from FastHPOCR.util.ContentUtil import spaceReplace

    annotator = object.__new__(HPOAnnotator)
    annotator.crIndexKB = _index(concepts)

    def mentions(text: str) -> Iterator[Mention]:
        # It parts words at these characters anyway, but then miscounts the offsets.
        for stretch in _STRETCH.finditer(re.sub(r"\s", " ", spaceReplace(text))):
            for found in annotator.annotate(stretch[0], longestMatch=setting == "longest"):
                start, end = stretch.start() + found.startOffset, stretch.start() + found.endOffset
                yield Mention(span(start, end), text[start:end], found.hpoUri)

    return lambda texts: map(mentions, texts)


def _index(concepts: Iterable[Concept]) -> Any:
    """The steps of its `IndexHPO`, which itself reads only an OBO file, and of that only HPO's phenotypes."""
    from FastHPOCR.index.IndexTerms import IndexTerms
    from FastHPOCR.index.LabelProcessor import LabelProcessor
    from FastHPOCR.index.PreprocessHPOTerms import PreprocessHPOTerms
    from FastHPOCR.index.SynonymExpader import SynonymExpader
    from FastHPOCR.IndexHPO import IndexHPO

    names = {c.id: {"label": _closed(c.name), "syns": list(map(_closed, c.synonyms))} for c in concepts}
    words = object.__new__(PreprocessHPOTerms)
    words.terms, words.processedTerms = LabelProcessor(names).getProcessedTerms(), {}
    words.filterTerms()
    indexer = IndexHPO("", "")
    indexer.loadPrerequisites()
    index = indexer.crIndexKB
    terms = IndexTerms(words.processedTerms, indexer.clusters, index)
    index.setHPOIndex(
        SynonymExpader(terms.termsToIndex, terms.getVoidTokens(), indexer.synClusters).expandedTerms
    )
    used = set(index.invertedClusters.values())
    index.invertedClusters |= {word: cluster for word, cluster in indexer.clusters.items() if cluster in used}
    index.restructureHPOIndex()
    return index


def _closed(name: str) -> str:
    """Its indexer never ends on a bracket that is not closed."""
    return name if _BALANCED.fullmatch(name) else re.sub(r"[()]", " ", name)


# It imports pronto without declaring it.
ADAPTER = Adapter(_start, ("longest", "nested"), ("FastHPOCR", "pronto"))
