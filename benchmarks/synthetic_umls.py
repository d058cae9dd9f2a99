"""Write a synthetic release the size of UMLS, as RRF files, with text to match against it.

    python -m benchmarks.synthetic_umls FOLDER [--scale 0.01] [--seed 0]

At scale 1 it has 3.5 million concepts, 9 million English names and 60 million MRREL rows, in 6 GB. Words
follow Zipf's law, five hubs have 100,000 neighbours each, and a string has up to 50 meanings. The words mean
nothing, so the release measures time and memory, never accuracy. Label its figures as synthetic.

FOLDER/META holds the RRF files. abstracts.jsonl and questions.jsonl hold {"id", "text"} lines, in which
names stand between English filler words, and a third of the names are ambiguous.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from rysann.vocabulary.sources.rrf.tables import COLUMNS

CONCEPTS, NAMES, RELATION_ROWS, WORDS = 3_500_000, 9_000_000, 60_000_000, 800_000
HUBS, HUB_NEIGHBOURS, MOST_MEANINGS, TYPES = 5, 100_000, 50, 127
AMBIGUOUS_STRINGS, DEFINED, RETIRED, FOREIGN = 0.025, 0.1, 0.05, 0.1  # shares of the names or concepts
WORDS_IN_A_NAME = [0.08, 0.22, 0.22, 0.16, 0.11, 0.08, 0.05, 0.04, 0.02, 0.02]
SOURCES = pl.Series(["MSH", "SNOMEDCT_US", "NCI", "MEDCIN", "LNC", "RXNORM", "NCBI", "MDR"])
RELS = pl.Series(["PAR", "RO", "RQ", "CHD", "RO", "RQ"])  # a label's inverse stands three further on
FILLERS = ["was seen with", "and", "in patients who had", "after", "or", "were compared to", "during the"]
OPENINGS = ["Does the patient have", "History of", "Date of", "Was there any", "Prior"]
ROWS_AT_ONCE = 1_000_000


def zipf(random: np.random.Generator, ranks: int, size: int, flat: int = 1) -> np.ndarray:
    """Ranks from 0, each drawn in proportion to 1 / (rank + flat)."""
    drawn = flat * ((ranks + flat) / flat) ** random.random(size) - flat
    return np.minimum(drawn.astype(np.int32), ranks - 1)


def make_words(count: int) -> pl.Series:
    """Common words are short. The endings keep a stemmer from merging any, and English from sharing them."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = []
    for rank in range(count):
        word, rest = "", rank + len(syllables)
        while rest:
            rest, digit = divmod(rest, len(syllables))
            word += syllables[digit]
        words.append(word + ("vk", "zp", "zb")[rank % 3])
    return pl.Series(words)


def make_strings(random: np.random.Generator, words: pl.Series, count: int) -> pl.Series:
    """Distinct strings. Short ones repeat and so are drawn again, as longer ones."""
    strings = pl.Series(dtype=pl.String)
    while len(strings) < count:
        blocks = [strings]
        for _, size in chunks(count - len(strings) + count // 8):
            lengths = 1 + random.choice(len(WORDS_IN_A_NAME), size, p=WORDS_IN_A_NAME)
            drawn = pl.DataFrame(
                {
                    "string": np.repeat(np.arange(size), lengths),
                    "word": words.gather(zipf(random, len(words), lengths.sum(), flat=3)),
                }
            )
            grouped = drawn.set_sorted("string").group_by("string", maintain_order=True).agg("word")
            blocks.append(grouped["word"].list.join(" "))
        strings = pl.concat(blocks).unique(maintain_order=True)
    return strings.head(count)


def chunks(total: int) -> Iterator[tuple[int, int]]:
    return ((start, min(ROWS_AT_ONCE, total - start)) for start in range(0, total, ROWS_AT_ONCE))


def numbered(letters: str, number: pl.Expr, digits: int) -> pl.Expr:
    return letters + number.cast(pl.String).str.zfill(digits)


def looked_up(values: pl.Series, at: pl.Expr) -> pl.Expr:
    return pl.lit(values).gather(at)


def write_rrf(folder: Path, table: str, rows: pl.DataFrame, **fields: pl.Expr | str) -> None:
    given = {name: pl.lit(value) if isinstance(value, str) else value for name, value in fields.items()}
    columns = [
        given.get(name, pl.lit(None, pl.String)).alias(name) for name in [*COLUMNS[table].split(), "end"]
    ]
    with (folder / f"{table}.RRF").open("wb") as file:
        for start, size in chunks(rows.height):
            block = rows.slice(start, size).with_row_index("row", start).select(columns)
            block.write_csv(file, include_header=False, separator="|", quote_style="never")


class Release:
    """Concepts are numbered by popularity: the first have most names and neighbours. CUIs are shuffled."""

    def __init__(self, scale: float, seed: int):
        self.scale, self.random = scale, np.random.default_rng(seed)
        self.size, names = round(CONCEPTS * scale), round(NAMES * scale)
        self.cuis = self.random.permutation(self.size).astype(np.int32) + 1
        self.words = make_words(max(2000, round(WORDS * scale)))
        meanings = np.minimum(1 + self.random.zipf(2.3, round(names * AMBIGUOUS_STRINGS)), MOST_MEANINGS)
        meanings[0] = MOST_MEANINGS
        self.strings = make_strings(self.random, self.words, names - int((meanings - 1).sum()))
        # As in UMLS, the strings that are ambiguous, and that text uses, are mostly the short ones.
        lengths = self.strings.str.count_matches(" ").to_numpy()
        by_brevity = np.argsort(lengths + 2 * self.random.exponential(size=len(lengths)), kind="stable")
        ambiguous = np.zeros(len(by_brevity), bool)
        ambiguous[: 3 * len(meanings) : 3] = True
        self.ambiguous, self.plain = by_brevity[ambiguous], by_brevity[~ambiguous]
        # The meanings of a string are a stride apart, so that they are all different.
        place = np.arange(meanings.sum()) - np.repeat(np.cumsum(meanings) - meanings, meanings)
        first = np.repeat(self.popular(len(meanings)), meanings)
        shared = (first + place * max(1, self.size // 5000)) % self.size
        own = np.append(np.arange(self.size), self.popular(len(self.plain) - self.size))
        self.atoms = pl.DataFrame(
            {
                "cui": self.cuis[np.append(self.random.permutation(own), shared)],
                "string": np.append(self.plain, np.repeat(self.ambiguous, meanings)),
            }
        )

    def popular(self, count: int) -> np.ndarray:
        return zipf(self.random, self.size, count, flat=max(1, self.size // 300))

    def write_names(self, folder: Path) -> None:
        foreign = self.atoms.gather_every(round(1 / FOREIGN))
        atoms = pl.concat([self.atoms.with_columns(english=True), foreign.with_columns(english=False)])
        atoms = atoms.sort("cui", maintain_order=True).with_columns(first=pl.col("cui").is_first_distinct())
        source = pl.col("string") % len(SOURCES)
        text = looked_up(self.strings, pl.col("string"))
        write_rrf(
            folder,
            "MRCONSO",
            atoms,
            CUI=numbered("C", pl.col("cui"), 7),
            LAT=pl.when("english").then(pl.lit("ENG")).otherwise(pl.lit("SPA")),
            TS=pl.when("first").then(pl.lit("P")).otherwise(pl.lit("S")),
            LUI=numbered("L", pl.col("string"), 7),
            STT="PF",
            SUI=numbered("S", pl.col("string"), 7),
            ISPREF="Y",
            AUI=numbered("A", pl.col("row"), 8),
            SAB=pl.when("english").then(looked_up(SOURCES, source)).otherwise(pl.lit("MSHSPA")),
            TTY=pl.when("first").then(pl.lit("PT")).otherwise(pl.lit("SY")),
            CODE=numbered("X", pl.col("cui"), 7),
            STR=pl.when("first")
            .then(text.str.head(1).str.to_uppercase() + text.str.slice(1))
            .otherwise(text),
            SRL="0",
            SUPPRESS="N",
        )

    def write_relations(self, folder: Path) -> None:
        children = np.append(np.arange(1, self.size), self.random.integers(1, self.size, self.size // 2))
        parents = (children * self.random.random(len(children)) / 4).astype(np.int32)
        neighbours = round(HUB_NEIGHBOURS * self.scale)
        hubs = np.repeat(np.arange(HUBS), neighbours)
        spokes = [HUBS + self.random.choice(self.size - HUBS, neighbours, replace=False) for _ in range(HUBS)]
        rest = round(RELATION_ROWS * self.scale) // 2 - len(children) - len(hubs)
        one = self.cuis[np.concatenate([children, *spokes, self.random.integers(0, self.size, rest)])]
        other = self.cuis[np.concatenate([parents, hubs, self.popular(rest)])]
        label = np.append(
            np.zeros(len(children), np.int8), self.random.integers(1, 3, len(hubs) + rest, np.int8)
        )
        packed = np.empty(2 * len(one), np.int64)
        packed[: len(one)] = one.astype(np.int64) << 32 | other << 3 | label
        packed[len(one) :] = other.astype(np.int64) << 32 | one << 3 | (label + 3)
        packed.sort()
        first, second = pl.col("packed") // (1 << 32), pl.col("packed") % (1 << 32) // 8
        source = looked_up(SOURCES, (first + second) % len(SOURCES))
        write_rrf(
            folder,
            "MRREL",
            pl.DataFrame({"packed": packed}),
            CUI1=numbered("C", first, 7),
            AUI1=numbered("A", first, 8),
            STYPE1="SCUI",
            REL=looked_up(RELS, pl.col("packed") % 8),
            CUI2=numbered("C", second, 7),
            AUI2=numbered("A", second, 8),
            STYPE2="SCUI",
            RUI=numbered("R", pl.col("row"), 9),
            SAB=source,
            SL=source,
            SUPPRESS="N",
        )

    def write_facts(self, folder: Path) -> None:
        cui, text = numbered("C", pl.col("cui"), 7), pl.col("text")
        typed = np.sort(np.append(self.cuis, self.cuis[::10]))
        types = pl.DataFrame({"cui": typed, "type": 1 + zipf(self.random, TYPES, len(typed))}).unique(
            maintain_order=True
        )
        tui, name = numbered("T", pl.col("type"), 3), numbered("Synthetic Type ", pl.col("type"), 1)
        write_rrf(folder, "MRSTY", types, CUI=cui, TUI=tui, STN="A1", STY=name)
        defined = np.sort(self.cuis[: round(self.size * DEFINED)])
        phrases = [self.strings.gather(self.random.choice(self.plain, len(defined))) for _ in range(5)]
        definitions = pl.select(cui=defined, text=pl.concat_str(map(pl.lit, phrases), separator=" of ") + ".")
        write_rrf(folder, "MRDEF", definitions, CUI=cui, SAB="MSH", DEF=text, SUPPRESS="N")
        successors = pl.DataFrame({"cui": self.random.choice(self.cuis, round(self.size * RETIRED))})
        retired = numbered("C", pl.col("row") + self.size + 1, 7)
        write_rrf(folder, "MRCUI", successors, CUI1=retired, VER="2020AA", REL="SY", CUI2=cui, MAPIN="Y")

    def spots(self, count: int) -> Iterator[str]:
        ambiguous = self.ambiguous[zipf(self.random, len(self.ambiguous), count, flat=10)]
        plain = self.plain[zipf(self.random, len(self.plain), count, flat=10)]
        is_ambiguous = self.random.permutation(count) % 3 == 0
        return iter(self.strings.gather(np.where(is_ambiguous, ambiguous, plain)).to_list())

    def write_text(
        self, path: Path, documents: int, sentences: int, spots: tuple[int, int], end: str
    ) -> None:
        counts = self.random.integers(spots[0], spots[1] + 1, (documents, sentences))
        names = self.spots(int(counts.sum()))
        fillers = iter(self.random.choice(FILLERS, counts.sum()))
        openings = iter(self.random.choice(OPENINGS, counts.size))

        def sentence(count: int) -> str:
            rest = "".join(f" {next(fillers)} {next(names)}" for _ in range(count - 1))
            return f"{next(openings)} {next(names)}{rest}{end}"

        with path.open("w", encoding="utf-8") as file:
            for number, row in enumerate(counts, 1):
                document = {"id": f"{path.stem[0]}{number}", "text": " ".join(map(sentence, row))}
                print(json.dumps(document), file=file)


def generate(folder: Path, scale: float = 1.0, seed: int = 0, documents: int = 5000) -> None:
    release = Release(scale, seed)
    (folder / "META").mkdir(parents=True, exist_ok=True)
    release.write_names(folder / "META")
    release.write_relations(folder / "META")
    release.write_facts(folder / "META")
    release.write_text(folder / "abstracts.jsonl", documents, sentences=10, spots=(3, 7), end=".")
    release.write_text(folder / "questions.jsonl", 10 * documents, sentences=1, spots=(1, 4), end="?")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full size, from 0.001 to 2")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--documents", type=int, default=5000, help="abstracts; ten times as many questions")
    options = parser.parse_args()
    if not 0.001 <= options.scale <= 2:
        parser.error("--scale must be from 0.001 to 2")
    generate(options.folder, options.scale, options.seed, options.documents)


if __name__ == "__main__":
    main()
