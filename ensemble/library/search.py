"""The library's questions that are nearest to a text, by their rare words and by their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ensemble.library import tuning, usage
from ensemble.library.readings import NEGATION, NUMBERS, SIDES, STEM, STOP_WORD, Arrays, contrary, read
from ensemble.library.words import compare_words, words_of
from ensemble.vectors import ivf_index
from ensemble.vectors.encoder import cosines, unit
from rysann.arrays import distinct, kernel, locate, offsets_of, owners, pair_keys, run_offsets, scramble
from rysann.identity import is_false_friend

_KERNEL = ("grams", "grams_asked", "grams_held", "soft_asked", "soft_held", "lost", "gained")
# The columns that need no codes come first.
WORDED = (
    *_KERNEL,
    *("meaning", "tuned", "blend", "words_asked", "words_held", "lengths", "negation", "side", "number"),
    *("opening", "asks", "both_ask"),
)
_CODED = ("tuned_codes", "tuned_wordings", "codes", "wordings", "reworded", "rivals")
LIKENESS = (*WORDED, *_CODED, *usage.USAGE)
NEAREST = 24  # by each of the two searches
_PROBES = 12
_POSTINGS = 12_000  # read for one text, rarest n-grams first, so that time hardly grows with the library


@dataclass(frozen=True)
class Pairs:
    """Texts and entries, in order of text. `table` holds LIKENESS; `asked` and `stems` are the texts'."""

    text: np.ndarray
    entry: np.ndarray
    table: np.ndarray
    asked: Arrays
    stems: tuple[np.ndarray, ...]

    def column(self, name: str) -> np.ndarray:
        return self.table[:, LIKENESS.index(name)]

    def take(self, rows: np.ndarray) -> "Pairs":
        return replace(self, text=self.text[rows], entry=self.entry[rows], table=self.table[rows])

    def lending(self, library_index: Arrays, identities: np.ndarray) -> "Pairs":
        """An entry lends nothing across a changed number, side, negation, lone letter or parent."""
        misleading = is_false_friend(library_index["identity"][self.entry], identities[self.text])
        return self.take(~misleading & ~contrary(self.asked, self.text, library_index, self.entry))


def build(texts: Sequence[str], coding: np.ndarray, labels: sparse.csr_array) -> dict[str, np.ndarray]:
    """`coding` is each text's row in `labels`, which is codings × concepts, or -1."""
    arrays = read(texts)
    keys, gram, counts = np.unique(arrays.pop("gram.key"), return_inverse=True, return_counts=True)
    entry, order = owners(arrays["gram.offsets"]), gram.argsort(kind="stable")
    weight = _unit_weights(entry, arrays["gram.weight"], counts[gram], len(texts))
    kind = arrays.pop("gram.kind")

    def table(rows: np.ndarray, column: np.ndarray, width: int) -> sparse.csr_array:
        return sparse.csr_array(
            (np.ones(rows.sum(), np.float32), (entry[rows], column[rows])), (len(texts), width)
        )

    arrays |= usage.build(table(kind == STEM, gram, len(keys)), coding, labels)
    word = np.isin(kind, (STEM, STOP_WORD))
    shifted = arrays["tuned.gram"] = distinct(gram[word])
    scale = arrays["word.weight"][arrays["token.word"]].sum(dtype=float) / max(word.sum(), 1)
    arrays["tuned.scale"] = np.array([scale or 1], np.float32)
    sums = arrays.pop("sum")
    sums /= arrays["tuned.scale"]
    arrays |= tuning.build(sums, table(word, shifted.searchsorted(gram), len(shifted)), coding, labels)
    del sums
    # An entry is searched for by its own words, by its codes, and by the other wordings of those.
    vectors, count = arrays["tuned.entry"].copy(), ivf_index.cell_count(len(texts))
    for rows in np.array_split((coding >= 0).nonzero()[0], 16):
        codes, wordings = (arrays[name][coding[rows]] for name in ("tuned.codes", "tuned.wordings"))
        vectors[rows] = unit(vectors[rows] + 0.8 * codes + 0.6 * wordings)
    sample = scramble(np.arange(len(texts))).argsort()[: count * ivf_index.SAMPLED_A_CELL]
    centres = ivf_index.k_means(vectors[sample], count)
    cell = ivf_index.nearest_centres(vectors, centres)
    grouped = cell.argsort(kind="stable").astype(np.int32)
    return arrays | {
        "gram": gram.astype(np.int32),
        "gram.weight": weight,
        "posting.key": keys,
        "posting.offsets": offsets_of(counts),
        "posting.entry": entry[order].astype(np.int32),
        "posting.weight": weight[order],
        "cell.centre": centres,
        "cell.offsets": offsets_of(np.bincount(cell, minlength=count)),
        "cell.vector": vectors[grouped],
        "cell.signs": ivf_index.signs_of(vectors[grouped]),
        "cell.entry": grouped,
    }


def vectors_of(library_index: Arrays, entries: np.ndarray) -> np.ndarray:
    return library_index["vector"].take(entries, axis=0)


def _tuned(library_index: Arrays, asked: Arrays, gram: np.ndarray) -> np.ndarray:
    """The texts' vectors, with the shifts that the library has learnt for their words."""
    row = locate(library_index["tuned.gram"], gram)
    bounds, shifts = offsets_of(row >= 0)[asked["gram.offsets"]], library_index["tuned.shift"]
    said = sparse.csr_array(
        (np.ones(bounds[-1], np.float32), row[row >= 0], bounds), (len(bounds) - 1, len(shifts))
    )
    return unit(asked["sum"] / library_index["tuned.scale"] + said @ shifts)


def near_pairs(
    library_index: Arrays,
    texts: Sequence[str],
    usable: np.ndarray,
    count: int = NEAREST,
    also: np.ndarray | None = None,
) -> Pairs:
    """Up to twice `count` of the `usable` entries for each text, and the one that `also` names, if not -1."""
    asked = read(texts)
    gram, bounds = locate(library_index["posting.key"], asked["gram.key"]), library_index["posting.offsets"]
    seen = np.where(gram < 0, 0, bounds[gram + 1] - bounds[gram])
    offsets = asked["gram.offsets"]
    weight = _unit_weights(owners(offsets), asked["gram.weight"], seen, len(usable))
    rarest = np.lexsort((seen, owners(offsets)))
    postings = (bounds, library_index["posting.entry"], library_index["posting.weight"])
    worded = _by_grams(offsets, gram[rarest], weight[rarest], *postings, usable, count)
    centres = ivf_index.one_cell(library_index["cell.centre"])
    cells = ivf_index.Cells(*(library_index[f"cell.{part}"] for part in ("offsets", "vector", "signs")))
    asked["tuned"] = _tuned(library_index, asked, gram)
    places = ivf_index.search(asked["tuned"], centres, cells, count, min(_PROBES, len(centres.vectors)))
    found = np.hstack([worded, np.where(places < 0, -1, library_index["cell.entry"][places])])
    found = found if also is None else np.column_stack([found, also])
    kept = (found >= 0) & usable[found]
    keys = distinct(pair_keys(kept.nonzero()[0], found[kept]))
    text, entry = keys >> 32, keys & 0xFFFFFFFF

    table = np.zeros((len(LIKENESS), len(text)), np.float32)
    column = dict(zip(LIKENESS, table, strict=True))
    ours = (library_index["gram.offsets"], library_index["gram"], library_index["gram.weight"])
    _compare_grams(text, entry, (offsets, gram, weight), ours, len(bounds), table[:3])
    compare_words(text, entry, words_of(asked), words_of(library_index), table[3 : len(_KERNEL)])
    stem, coding = asked["gram.kind"] == STEM, library_index["coding"][entry]
    stems = (offsets_of(stem)[offsets], gram[stem], weight[stem])
    usage.compare_usage(text, coding, stems, usage.usage_arrays(library_index), table[-len(usage.USAGE) :])
    coded = (coding >= 0).nonzero()[0]
    for name in ("codes", "wordings"):
        column[f"tuned_{name}"][coded] = _cosines(
            asked["tuned"], text[coded], library_index[f"tuned.{name}"], coding[coded]
        )
    wordings, bounds = library_index["coding.size"][coding[coded]], library_index["coding.offsets"]
    column["wordings"][coded], column["reworded"][coded] = np.log(wordings), wordings > 1
    column["codes"][coded] = np.log1p(bounds[coding[coded] + 1] - bounds[coding[coded]])
    column["rivals"][:] = np.log(library_index["versions"][entry])
    column["meaning"][:] = _cosines(asked["vector"], text, library_index["vector"], entry)
    column["tuned"][:] = _cosines(asked["tuned"], text, library_index["tuned.entry"], entry)
    column["opening"][:] = asked["opening"][text] == library_index["opening"][entry]
    column["asks"][:], column["both_ask"][:] = (
        library_index["asks"][entry],
        library_index["asks"][entry] & asked["asks"][text],
    )
    column["blend"][:] = sum(column[name] for name in ("grams", "meaning", "soft_asked", "soft_held")) / 4
    column["words_asked"][:] = np.log1p(np.diff(asked["token.offsets"]))[text]
    column["words_held"][:] = np.log1p(
        library_index["token.offsets"][entry + 1] - library_index["token.offsets"][entry]
    )
    column["lengths"][:] = np.abs(column["words_asked"] - column["words_held"])
    one, other = asked["marks"][text], library_index["marks"][entry]
    for name, bits in (("negation", NEGATION), ("side", SIDES), ("number", NUMBERS)):
        column[name][:] = (one & ~other & bits > 0).astype(int) + (other & ~one & bits > 0)
    return Pairs(text, entry, np.ascontiguousarray(table.T), asked, stems)


def best_in_run(values: np.ndarray, run: np.ndarray) -> np.ndarray:
    offsets = run_offsets(run)
    return np.maximum.reduceat(values, offsets[:-1]).repeat(np.diff(offsets))


def _unit_weights(text: np.ndarray, weight: np.ndarray, seen: np.ndarray, entries: int) -> np.ndarray:
    # A few dozen questions say little about which words are rare, so they count as part of a larger set.
    weight = weight * np.log((entries + 100) / (seen + 1))
    return (weight / np.sqrt(np.bincount(text, weight**2))[text]).astype(np.float32)


def _cosines(ours: np.ndarray, rows: np.ndarray, theirs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return cosines(ours.take(rows, axis=0), theirs.take(others, axis=0))


@kernel
def _by_grams(
    offsets: np.ndarray,
    grams: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray,
    usable: np.ndarray,
    count: int,
) -> np.ndarray:
    found, best = np.full((len(offsets) - 1, count), -1), np.empty(count, np.float32)
    dots, touched = np.zeros(len(usable), np.float32), np.empty(_POSTINGS + 1, np.int32)
    for row in range(len(found)):
        size, left, best[:] = 0, _POSTINGS, 0
        for at in range(offsets[row], offsets[row + 1]):
            if grams[at] < 0:
                continue
            start, end = bounds[grams[at]], bounds[grams[at] + 1]
            if size and end - start > left:
                break
            end = min(end, start + left)
            left -= end - start
            for posting in range(start, end):
                touched[size] = entries[posting]
                size += dots[entries[posting]] == 0
                dots[entries[posting]] += weights[at] * values[posting]
        for entry in touched[:size]:
            place = count - 1
            if dots[entry] > best[place] and usable[entry]:
                while place and dots[entry] > best[place - 1]:
                    found[row, place], best[place] = found[row, place - 1], best[place - 1]
                    place -= 1
                found[row, place], best[place] = entry, dots[entry]
            dots[entry] = 0
    return found


@kernel
def _compare_grams(
    text: np.ndarray, entry: np.ndarray, asked: tuple, library_index: tuple, width: int, table: np.ndarray
) -> None:
    """The cosine, and the share of each side's weight that the other has too."""
    (offsets, grams, weights), (bounds, own, values) = asked, library_index
    spread = np.zeros(width, np.float32)  # The last place takes the unknown n-grams.
    for pair in range(len(text)):
        first, last = offsets[text[pair]], offsets[text[pair] + 1]
        for at in range(first, last):
            spread[grams[at]] = weights[at]
        for at in range(bounds[entry[pair]], bounds[entry[pair] + 1]):
            weight = spread[own[at]]
            table[0, pair] += weight * values[at]
            table[1, pair] += weight * weight
            table[2, pair] += values[at] * values[at] * (weight > 0)
        for at in range(first, last):
            spread[grams[at]] = 0
