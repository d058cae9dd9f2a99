"""Would a sentence-embedding member help? `python -m benchmarks.embedding_trial [SET...]`

It needs onnxruntime, `tokenizers<1` and huggingface_hub, and downloads the model. It reads training splits.
"""

import argparse
import re
import time
from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ensemble import Ensemble
from ensemble.ensemble import candidates_of
from ensemble.evaluation import evaluate
from ensemble.fusion.training.train import train
from rysann import Annotation, Document, Vocabulary
from rysann.text.normal_forms import STOP_WORDS
from rysann.vocabulary.vocabulary import concept_cards, index_of
from training.combiner import held_out
from training.datasets import SETS

NEAREST, LEAST_COSINE, LONGEST_PHRASE = 3, 0.7, 6


class Embeddings:
    """Proposes the concepts whose preferred name lies nearest to a phrase of the text."""

    name = "embeddings"

    def __init__(self, vocabulary: Vocabulary, model: str):
        self._tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(32)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(
            hf_hub_download(model, "onnx/model_quantized.onnx"), options
        )
        self._ids, names, _ = concept_cards(index_of(vocabulary), np.arange(len(vocabulary)))
        self._names = self._embed(names)
        self._nearest: dict[str, list[tuple[str, float]]] = {}

    def annotate(self, documents: Sequence[Document]) -> Iterator[Annotation]:
        spans = [(item.id, a, b, item.text[a:b]) for item in documents for a, b in phrases(item.text)]
        new = sorted({text for *_, text in spans} - set(self._nearest))
        vectors = self._embed(new)
        for start in range(0, len(new), 256):
            for text, cosines in zip(new[start:], vectors[start : start + 256] @ self._names.T, strict=False):
                close = (cosines > LEAST_COSINE).nonzero()[0]
                best = close[(-cosines[close]).argsort()[:NEAREST]]
                self._nearest[text] = [(self._ids[place], float(cosines[place])) for place in best]
        return (Annotation(*span, *match) for span in spans for match in self._nearest[span[3]])

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors, order = np.zeros((len(texts), 384), np.float32), np.argsort([len(text) for text in texts])
        for start in range(0, len(texts), 64):
            rows = order[start : start + 64]
            encoded = self._tokenizer.encode_batch([texts[row] for row in rows])
            ids, mask = (
                np.array([getattr(each, part) for each in encoded]) for part in ("ids", "attention_mask")
            )
            states = self._network.run(
                None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            )
            vectors[rows] = (states[0] * mask[:, :, None]).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def phrases(text: str) -> Iterator[tuple[int, int]]:
    """Runs of words between stop words and punctuation, and their last two and three words."""
    blanked = re.sub(
        r"\w+", lambda word: "." * len(word[0]) if word[0].lower() in STOP_WORDS else word[0], text
    )
    for run in re.finditer(r"\w[\w -]*\w", blanked):
        starts = [run.start() + word.start() for word in re.finditer(r"\S+", run[0])]
        for start in sorted({starts[-min(size, len(starts))] for size in (2, 3, LONGEST_PHRASE)}):
            yield start, run.end()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2")
    arguments, members = parser.parse_args(), {}
    for name in arguments.sets:
        vocabulary, documents, start = SETS[name].vocabulary(), SETS[name].split("train"), held_out(name)
        if vocabulary not in members:
            clock = time.process_time()
            members[vocabulary] = Embeddings(vocabulary, arguments.model)
            print(f"{len(vocabulary):,} names embedded in {time.process_time() - clock:.0f} CPU s")
        for tools in ([], [members[vocabulary]]):
            ensemble = Ensemble(vocabulary, tools=tools, model=start)
            untrained = evaluate(ensemble.annotate(documents), documents, vocabulary).f1
            trained = train(candidates_of(ensemble, documents), start=start).cross_validated_f1
            figures = f"no labels {untrained:.3f}  all labels {trained:.3f}"
            print(f"{name:5}{'with' if tools else 'without':8}{figures}", flush=True)


if __name__ == "__main__":
    main()
