"""One id space: every spelling of an id comes down to a key, PREFIX:CODE in capitals."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    import polars as pl

    from rysann.vocabulary.terminology import Terminology

_SPELLINGS = {
    "DOID": "DO",
    "HP": "HPO",
    "ICD10": "ICD-10",
    "ICD10CM": "ICD-10-CM",
    "ICD9CM": "ICD-9-CM",
    "LOINC": "LNC LOINC.ORG",
    "MEDDRA": "MDR",
    "MESH": "MSH",
    "NCBIGENE": "ENTREZGENE",
    "NCIT": "NCI NCITHESAURUS NCI_THESAURUS THESAURUS.OWL",
    "OMIM": "MIM",
    "ORPHANET": "ORPHA ORDO",
    "RXNORM": "RXCUI",
    "SNOMEDCT": "SCT SCTID SNOMED SNOMED-CT SNOMED_CT SNOMEDCT_US SNOMED.INFO",
    "UMLS": "CUI UMLS_CUI UMLSCUI",
}
_PREFIX = {spelling: prefix for prefix, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# CN… are the CUIs that MedGen makes itself.
_CUI = r"C[0-9]{7}|CN[0-9]{6}"
# Vocabularies whose codes are often written with no prefix, likeliest first.
_SHAPES = {
    "UMLS": re.compile(_CUI),
    "NCIT": re.compile(r"C[0-9]{1,6}"),
    "MESH": re.compile(r"[CDQ](?:[0-9]{6}|[0-9]{9})"),
    "SNOMEDCT": re.compile(r"[1-9][0-9]{2,14}[01]0[0-9]"),
}
_UNDOTTED = re.compile(r"ICD10(?:CM)?:[A-Z][0-9A-Z]{2}([0-9A-Z]{1,4})")
_AS_FLOAT = re.compile(r"(?:^|:)[0-9]{4,}\.0$")
_IRI = re.compile(r"(?:HTTPS?|FILE):/+(?:WWW\.)?(.*)")
_IRI_FILLER = re.compile(r"ID|ENTRY|CONCEPT|[0-9]{4}")
_NAMESPACE = r"^((?:https?|urn):(?:[^#]*#|.*/))"
_MOST_PREFIXES, _MOST_NAMESPACES = 32, 5000


def lookup_keys(identifier: str, prefixes: Sequence[str]) -> list[str]:
    """The keys to try, in order, in a vocabulary whose own ids have these prefixes."""
    prefix, code = _split(identifier)
    # The id as written comes first, for vocabularies whose ids differ only in case.
    keys = [identifier.strip(), _join(prefix, code)]
    if not prefix:
        keys += [_join(guess, code) for guess in _guesses(code, prefixes)]
    elif "" in prefixes and (prefix in _SHAPES or not code.isdigit()):
        keys.append(code)
    # Claims and the order file write ICD codes without their dot.
    keys += [
        f"{key[: -len(tail)]}.{tail}"
        for key in keys
        if (found := _UNDOTTED.fullmatch(key)) and (tail := found[1])
    ]
    # pandas writes whole numbers so, in a column that has gaps. No dotted code starts with four digits.
    keys += [key.removesuffix(".0") for key in keys if _AS_FLOAT.search(key)]
    return list(dict.fromkeys(keys))


def canonical(identifier: str, prefixes: Sequence[str]) -> str:
    """One spelling of an id that the vocabulary lacks, in the style of the vocabulary's own."""
    prefix, code = _split(identifier)
    if not prefix and not (code.isdigit() and "" in prefixes):
        prefix = next(iter(_guesses(code, prefixes)), "")
    own = next((spelling for spelling in prefixes if _standard(spelling.upper()) == prefix), None)
    if own is None and prefix == "UMLS" and "" in prefixes:
        return code
    return _join(own or prefix, code)


def standard_prefix(prefix: str) -> str:
    return _standard("".join(prefix.upper().split()).removesuffix(":"))


def system_of(identifier: str, prefixes: Sequence[str]) -> str:
    """The standard prefix of an id, the namespace of an IRI that has none, or "" for a bare id."""
    prefix, code = _split(identifier)
    own = set(map(standard_prefix, prefixes))
    namespace = re.match(_NAMESPACE, identifier.strip())
    if namespace and not (prefix and (prefix in own or prefix in _SPELLINGS)):
        return namespace[1]
    if prefix or "" in own:
        return prefix
    return next(iter(_guesses(code, prefixes)), "")


def id_namespaces(terminology: "Terminology") -> list[str]:
    """Of the ids that are IRIs, or a FHIR system and a code."""
    return (
        terminology.concepts["id"]
        .str.extract(_NAMESPACE)
        .drop_nulls()
        .unique()
        .sort()
        .to_list()[:_MOST_NAMESPACES]
    )


def id_prefixes(terminology: "Terminology") -> list[str]:
    """The prefixes of the concepts' ids as they are spelled, commonest first. "" stands for bare ids."""
    ids = terminology.concepts["id"]
    prefix = (
        ids.filter(~ids.str.contains(_NAMESPACE)).str.extract(r"^([^:]+):[^/]|^([A-Za-z]+)_", 0).fill_null("")
    )
    counts = prefix.str.replace(r":.$|_$", "").rename("prefix").value_counts()
    return counts.sort(["count", "prefix"], descending=[True, False])["prefix"].to_list()[:_MOST_PREFIXES]


def identifier_table(terminology: "Terminology") -> "pl.DataFrame":
    """Each `key` once, with its `concept`.

    An own id beats an alternative, obsolete or retired one, which beats a cross-reference. Among equals the
    first in the terminology wins.
    """
    import polars as pl

    ids = terminology.concepts["id"]
    own = pl.DataFrame({"id": ids, "key": keys_of(ids), "concept": pl.int_range(len(ids), eager=True)})
    own = own.cast({"concept": pl.Int32})
    twins = own.filter(pl.col("key").is_duplicated()).select(key="id", concept="concept")
    aliases = terminology.aliases.sort("is_xref", maintain_order=True)
    others = pl.DataFrame({"key": keys_of(aliases["alias"]), "concept": aliases["concept"]})
    return pl.concat([twins, own.drop("id"), others]).filter(pl.col("key").is_first_distinct())


def keys_of(ids: "pl.Series") -> "pl.Series":
    """The key of each id. The usual shapes are done in bulk, and only the odd ones singly."""
    import polars as pl

    upper = pl.col("id").str.to_uppercase()
    prefix, code = pl.col("field_0"), pl.col("field_1")
    keys = (
        ids.to_frame("id")
        .lazy()
        .select(upper, parts=upper.str.splitn(":", 2))
        .unnest("parts")
        .select(
            pl.when(pl.col("id").str.contains(f"^(?:MEDGEN:)?(?:{_CUI})$"))
            .then("UMLS:" + pl.coalesce(code, prefix))
            .when(pl.col("id").str.contains(r"^[A-Z0-9_.-]+:[A-Z0-9_.-]+$"))
            .then(prefix.replace(_PREFIX) + ":" + code)
            .when(pl.col("id").str.contains(r"^[A-Z0-9.-]+$"))
            .then(pl.col("id"))
            .alias("key")
        )
        .collect(engine="streaming")["key"]
    )
    odd = keys.is_null().arg_true()
    return keys.scatter(odd, [_join(*_split(each)) for each in ids.gather(odd)]) if len(odd) else keys


def _join(prefix: str, code: str) -> str:
    return f"{prefix}:{code}" if prefix else code


def _standard(prefix: str) -> str:
    return _PREFIX.get(prefix, prefix)


def _split(identifier: str) -> tuple[str, str]:
    text = "".join(identifier.split()).upper().strip("<>")
    if iri := _IRI.fullmatch(text):
        *path, text = re.split(r"[/#]", unquote(iri[1]).upper().rstrip("/"))
        if ":" not in text and "_" not in text:
            scheme = next((part for part in reversed(path) if not _IRI_FILLER.fullmatch(part)), "")
            text = _join(scheme.removesuffix(".ORG"), text)
    parts = text.removeprefix("UMLS/").split(":")
    if len(parts) >= 4:  # Neji: source, id, subgroup, group
        parts = [part for part in parts[:-2] if part] or [text]
    if len(parts) == 1 and "_" in parts[0].strip("_"):
        parts = parts[0].rsplit("_", 1)
    if len(parts) > 2 and _standard(parts[0]) == _standard(parts[1]):  # DO:DOID:4, HPO:HP:0000118
        del parts[0]
    prefix, code = (_standard(parts[0]), ":".join(parts[1:])) if len(parts) > 1 else ("", parts[0])
    if prefix in ("", "MEDGEN") and _SHAPES["UMLS"].fullmatch(code):
        return "UMLS", code
    return prefix, code


def _guesses(code: str, prefixes: Sequence[str]) -> list[str]:
    """Prefixes for a bare code: the vocabulary's own, unless its shape belongs to another."""
    shaped = [prefix for prefix, shape in _SHAPES.items() if shape.fullmatch(code)]
    own = [_standard(prefix.upper()) for prefix in prefixes if prefix]
    unshaped = [prefix for prefix in own if prefix not in _SHAPES]
    if both := [prefix for prefix in own if prefix in shaped]:
        return both + unshaped * code.isdigit()
    if code.isdigit():
        return unshaped + shaped
    return shaped + unshaped if any(character.isdigit() for character in code) else []
