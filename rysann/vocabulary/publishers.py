"""Where publishers keep the vocabularies that need no licence, and which of their files go together."""

import re
from pathlib import Path
from typing import NamedTuple


class Publication(NamedTuple):
    """`{year}` in a file's name stands for the year of the current edition.

    `cui_maps` are the names under which a map from codes to CUIs has been published, to be tried in turn.
    """

    folder: str
    files: tuple[str, ...]
    cui_maps: tuple[str, ...] = ()


_OBO_FOUNDRY = "https://purl.obolibrary.org/obo/"
_MEDGEN_TABLES = ("MGCONSO", "NAMES", "MGSTY", "MGDEF", "MGREL", "MERGED")

PUBLISHED = {
    "ncit": Publication(
        "https://evs.nci.nih.gov/ftp1/NCI_Thesaurus/",
        ("Thesaurus.FLAT.zip",),
        ("nci_code_cui_map_202402.dat", "nci_code_cui_map.dat"),
    ),
    "medgen": Publication(
        "https://ftp.ncbi.nlm.nih.gov/pub/medgen/", tuple(f"{table}.RRF.gz" for table in _MEDGEN_TABLES)
    ),
    "mesh": Publication("https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/", ("desc{year}.gz",)),
    "mondo": Publication(_OBO_FOUNDRY, ("mondo.obo",)),
    "hpo": Publication(_OBO_FOUNDRY, ("hp.obo",)),
}

_OWN_KINDS = re.compile(r"\.(obo|owl|rdf|ttl|rrf(\.\w\w)?|dat|zip|nlm)(\.gz)?$", re.IGNORECASE)
# A file of names that cannot tell by itself what is retired, and the files beside it that can.
_COMPANIONS = {
    r"CONCEPT\.csv": r"(CONCEPT_(RELATIONSHIP|SYNONYM|ANCESTOR)|VOCABULARY)\.csv",
    r"RXNCONSO\.RRF": r"RXN(REL|CUI|ATOMARCHIVE)\.RRF",
    r"Loinc(TableCore)?\.csv": r"MapTo\.csv",
    r"sct2_Description_.*\.txt": r"sct2_(Concept|Relationship|TextDefinition)_.*\.txt",
}


def files_of(source: Path) -> list[Path]:
    """What is read with a source, beyond the tables and texts that any folder may hold."""
    if source.is_dir():
        return [file for file in source.rglob("*") if _OWN_KINDS.search(file.name)]
    return companions(source) if source.exists() else []


def companions(path: Path) -> list[Path]:
    """The files that are read with this one, if they lie in its folder."""

    def is_named(file: Path, pattern: str) -> bool:
        return bool(re.fullmatch(rf"{pattern}(\.gz)?", file.name, re.IGNORECASE))

    wanted = [others for main, others in _COMPANIONS.items() if is_named(path, main)]
    return [file for others in wanted for file in sorted(path.parent.iterdir()) if is_named(file, others)]
