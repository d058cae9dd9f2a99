"""The columns that describe a term and a concept. None depends on an id, or on which member proposed it.

A concept is seen three times: by its name that is nearest to the term, by its preferred name, and by the
best pair of any name with any wording. How many names or relatives it has is left out, since that tells more
of the file than of the term.
"""

import numpy as np
from rapidfuzz import fuzz, process, utils

from ensemble.features.term_alignment import ALIGNED, aligned
from ensemble.features.term_context import CONTEXT_COLUMNS, context_columns
from ensemble.members.whole_terms.wordings import JOINED, PART, WHOLE, Wordings, wordings_of
from ensemble.pool import Pool
from ensemble.vectors.encoder import cosines
from ensemble.vectors.names import name_vectors
from rysann.arrays import kernel, numbered, owners, pair_keys, ranges, run_offsets

_NAMES_READ = 40
_MEASURES = (*ALIGNED, "cosine", "letters")
_VIEWS = ("name", "title", "part")
_OF_PART = (
    *("term_shared", "term_similar", "name_shared", "name_similar"),
    *("name_telling", "same", "cosine", "term_words"),
)
_OF_TITLE = (
    *("term_shared", "term_similar", "term_telling", "name_shared", "name_similar", "name_left"),
    *("name_telling", "name_rarest", "name_words", "name_last", "same", "explained", "echoed"),
    *("initials", "skeleton", "cosine", "letters"),
)
_SEEN = {"name": _MEASURES, "title": _OF_TITLE, "part": _OF_PART}
# These are also given as the lead over the term's best other candidate.
_COMPARED = (
    *("name.cosine", "title.cosine", "part.cosine", "whole_cosine", "name.letters", "title.letters"),
    *("name.same", "name.term_similar", "name.name_similar", "name.term_shared", "fit", "title_fit"),
    *("context_cosine", "asked_cosine", "title.explained"),
    *("joined.term_similar", "head.term_similar", "head.name_similar", "specimen.term_similar"),
)
_OWN = (
    *("whole_cosine", "whole_same", "whole_letters", "fit", "title_fit", "name_kind", "part_name_kind"),
    *("part_kind", "part_share", "part_place", "respelled", "context_cosine", "asked_cosine"),
    *("best_cosine", "best_fit", "best_same", "rivals", "parent_fit", "child_fit", "centrality"),
)
_COLUMNS = (
    *(f"{view}.{measure}" for view in _VIEWS for measure in _SEEN[view]),
    *_OWN,
    *CONTEXT_COLUMNS,
    *(f"{name}.lead" for name in _COMPARED),
)
COLUMNS = tuple(f"term.{name}" for name in _COLUMNS)


def term_table(pool: Pool) -> np.ndarray:
    """The `COLUMNS`, with a row for each candidate."""
    return _table_and_names(pool)[0]


def term_column(pool: Pool, name: str) -> np.ndarray:
    return term_table(pool)[:, _COLUMNS.index(name)]


def nearest_names(pool: Pool) -> np.ndarray:
    """Each candidate's name that is nearest to its term."""
    return _table_and_names(pool)[1]


def _table_and_names(pool: Pool) -> list[np.ndarray]:
    def compute(_: object) -> list[np.ndarray]:
        return [np.concatenate(column) for column in zip(*map(_described, pool.parts()), strict=True)]

    return pool.cached_together(["term table", "nearest names"], compute)


def _described(pool: Pool) -> tuple[np.ndarray, np.ndarray]:
    if not len(pool):
        return np.zeros((0, len(COLUMNS)), np.float32), np.zeros(0, np.int64)
    wordings = wordings_of(pool.documents, pool.index, pool.setup.abbreviations, pool.members)
    index, term, vectors = pool.index, pool.document, name_vectors(pool.index)
    title = index.bounds("concept.names", pool.concept)[0]
    (core, name), (part, part_name) = _nearest_pairs(pool, wordings)
    contexts = wordings.contexts
    numbers, place = numbered(np.concatenate([name, title, part_name]))
    texts = [*wordings.texts, *contexts, *index.strings("name.text", numbers)]
    plain = np.array([utils.default_process(text) for text in texts], object)
    left, right = np.concatenate([core, core, part]), len(wordings.texts) + len(contexts) + place
    # The three views often coincide, and so does an alignment with the whole term.
    left, right = np.append(left, wordings.offsets[term]), np.append(right, right[: len(pool)])
    pairs, pair = np.unique(pair_keys(left, right), return_inverse=True)
    left, right = pairs >> 32, pairs & 0xFFFFFFFF
    measures = np.vstack(
        [
            aligned(texts, index, left, right, len(wordings.texts) + wordings.term[left]).T,
            cosines(wordings.vectors[left], vectors.of(numbers[right - len(wordings.texts) - len(contexts)])),
            process.cpdist(plain[left], plain[right], scorer=fuzz.ratio, dtype=np.float32) / 100,
        ]
    )
    *seen, whole = np.split(pair, 4)
    column = {
        f"{view}.{measure}": measures[_MEASURES.index(measure)][rows]
        for view, rows in zip(_VIEWS, seen, strict=True)
        for measure in _SEEN[view]
    }
    titles, asked = vectors.of(title), np.array(list(map(bool, contexts)))[term]
    column |= {
        "whole_cosine": measures[_MEASURES.index("cosine")][whole],
        "whole_same": measures[_MEASURES.index("same")][whole],
        "fit": _fit(column, "name"),
        "title_fit": _fit(column, "title"),
        "name_kind": index.take("name.facts", name)[:, 1],
        "part_name_kind": index.take("name.facts", part_name)[:, 1],
        "part_kind": wordings.kind[part],
        "part_share": column["part.term_words"] / np.maximum(column["name.term_words"], 1),
        "part_place": np.where(wordings.kind[part] == PART, part - wordings.core[term], 0),
        "respelled": wordings.respelled[core],
        "context_cosine": np.where(asked, cosines(wordings.context_vectors[term], titles), -1),
        "asked_cosine": cosines(wordings.in_context[term], titles),
        "whole_letters": measures[_MEASURES.index("letters")][whole],
    }
    column |= context_columns(pool, wordings, name, column)
    column |= _among_rivals(pool, column, titles)
    table = np.empty((len(_COLUMNS), len(pool)), np.float32)
    for row, measure in enumerate(_COLUMNS):
        table[row] = column[measure]
    return table.T, name


def _fit(column: dict[str, np.ndarray], view: str) -> np.ndarray:
    """A rough score, by which a candidate is compared with its rivals."""
    words = column[f"{view}.term_similar"] + column[f"{view}.name_similar"]
    return (2 * column[f"{view}.cosine"] + words + column[f"{view}.letters"] / 2) / 4.5


def _among_rivals(pool: Pool, column: dict[str, np.ndarray], titles: np.ndarray) -> dict[str, np.ndarray]:
    offsets = run_offsets(pool.document)
    group, fit = owners(offsets), column["fit"]

    def best(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, offsets[:-1])[group]

    found = {f"{name}.lead": _leads(column[name].astype(np.float32), offsets) for name in _COMPARED}
    bounds, parent = pool.index.gather("parents", pool.concept)
    child = owners(bounds)
    row = pool.rows(pool.document[child], parent)
    above, below = np.zeros((2, len(pool)), np.float32)
    np.maximum.at(above, child[row >= 0], fit[row[row >= 0]])
    np.maximum.at(below, row[row >= 0], fit[child[row >= 0]])
    return found | {
        "best_cosine": best(column["name.cosine"]),
        "best_fit": best(fit),
        "best_same": best(column["name.same"]),
        "rivals": np.bincount(group, fit > best(fit) - 0.05)[group],
        "parent_fit": np.where(above > 0, above - fit, -1),
        "child_fit": np.where(below > 0, below - fit, -1),
        "centrality": _centrality(titles, np.exp(10 * (fit - best(fit))), offsets),
    }


def _nearest_pairs(pool: Pool, wordings: Wordings) -> np.ndarray:
    """The wording and name that are nearest: among the wordings of the whole term, and among all."""
    first, last = pool.index.bounds("concept.names", pool.concept)
    offsets, name = ranges(first, np.minimum(last, first + _NAMES_READ))
    names, place = numbered(
        np.append(name, np.where(pool.hits.name < 0, first[pool.candidate], pool.hits.name))
    )
    return _nearest(
        wordings.vectors,
        wordings.kind,
        wordings.respelled,
        wordings.offsets,
        pool.document,
        name_vectors(pool.index).of(names),
        names,
        place[: len(name)],
        offsets,
        place[len(name) :],
        pool.offsets,
    )


@kernel(plain_rows=40)
def _nearest(
    queries: np.ndarray,
    kind: np.ndarray,
    respelled: np.ndarray,
    bounds: np.ndarray,
    term: np.ndarray,
    vectors: np.ndarray,
    names: np.ndarray,
    listed: np.ndarray,
    offsets: np.ndarray,
    proposed: np.ndarray,
    hits: np.ndarray,
) -> np.ndarray:
    """A candidate has its first names `listed`, and any others that were `proposed`."""
    found, best = np.zeros((2, 2, len(term)), np.int64), np.empty(2)
    for row in range(len(term)):
        best[:], count = -2, offsets[row + 1] - offsets[row]
        for at in range(count + hits[row + 1] - hits[row]):
            name = listed[offsets[row] + at] if at < count else proposed[hits[row] + at - count]
            for wording in range(bounds[term[row]], bounds[term[row] + 1]):
                if kind[wording] == JOINED:
                    continue
                product, query, vector = np.int32(0), queries[wording], vectors[name]
                for place in range(len(query)):
                    product = np.int32(product + np.int32(query[place]) * np.int32(vector[place]))
                near = product / 16129 - 0.02 * (kind[wording] != WHOLE) - 0.05 * respelled[wording]
                near += 0.01 * (at == 0) + 0.005 * (at >= count)
                for view in range(int(kind[wording] >= PART), 2):
                    if near > best[view]:
                        best[view], found[view, 0, row], found[view, 1, row] = near, wording, names[name]
    return found


@kernel(plain_rows=5_000)
def _leads(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    leads = np.empty(len(values), np.float32)
    for group in range(len(offsets) - 1):
        best = second = np.float32(0)
        for row in range(offsets[group], offsets[group + 1]):
            best, second = max(best, values[row]), max(second, min(best, values[row]))
        for row in range(offsets[group], offsets[group + 1]):
            leads[row] = values[row] - (second if values[row] == best else best)
    return leads


@kernel
def _centrality(titles: np.ndarray, weight: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How near each title is to the mean of its term's good candidates, as a general concept is."""
    found, centre = np.zeros(len(titles), np.float32), np.empty(titles.shape[1], np.int64)
    for group in range(len(offsets) - 1):
        centre[:] = 0
        for row in range(offsets[group], offsets[group + 1]):
            share = int(1000 * weight[row])
            for at in range(len(centre)):
                centre[at] += share * np.int64(titles[row, at])
        length = 127 * np.sqrt((centre * centre).sum()) + 1
        for row in range(offsets[group], offsets[group + 1]):
            product = 0
            for at in range(len(centre)):
                product += centre[at] * titles[row, at]
            found[row] = product / length
    return found
