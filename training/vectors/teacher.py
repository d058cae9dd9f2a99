"""The sentence encoder that the table is distilled from. It needs torch and transformers."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rysann.caches import cache_folder
from rysann.files import replacing

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST, _TOKENS_AT_ONCE = 40, 1024


def teacher_words() -> list[str]:
    """The whole words among its pieces: everyday English, which names lack."""
    from huggingface_hub import hf_hub_download

    pieces = Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8").split()
    return [piece for piece in pieces if piece.isascii() and (piece.isalpha() or piece.isdigit())]


def teacher_vectors(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors. They are the slow part of the recipe, so they are cached."""
    key = hashlib.sha256("\0".join([MODEL, *texts]).encode()).hexdigest()[:32]
    cached = cache_folder() / "teacher" / f"{key}.npy"
    if not cached.is_file():
        vectors = _encode(texts)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as scratch:
            np.save(scratch, vectors)
    return np.load(cached).astype(np.float32)


def _encode(texts: Sequence[str]) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    network = torch.ao.quantization.quantize_dynamic(AutoModel.from_pretrained(MODEL), {torch.nn.Linear})
    pieces = AutoTokenizer.from_pretrained(MODEL)(list(texts), truncation=True, max_length=_LONGEST).input_ids
    lengths = np.array([len(each) for each in pieces])
    vectors = np.empty((len(texts), network.config.hidden_size), np.float16)
    for length in np.unique(lengths):  # texts of one length need no padding
        rows, step = (lengths == length).nonzero()[0], _TOKENS_AT_ONCE // length
        for batch in np.split(rows, range(step, len(rows), step)):
            with torch.inference_mode():
                states = network(torch.tensor([pieces[row] for row in batch])).last_hidden_state
            vectors[batch] = torch.nn.functional.normalize(states.sum(1)).numpy()
    return vectors
