"""Vocabularies that need no licence, and where their publishers keep them."""

from typing import NamedTuple


class Publication(NamedTuple):
    """`{year}` in a file's name stands for the year of the current edition."""

    folder: str
    files: tuple[str, ...]


_OBO_FOUNDRY = "https://purl.obolibrary.org/obo/"
_MEDGEN_TABLES = ("MGCONSO", "NAMES", "MGSTY", "MGDEF", "MGREL", "MERGED")

PUBLISHED = {
    "ncit": Publication("https://evs.nci.nih.gov/ftp1/NCI_Thesaurus/", ("Thesaurus.FLAT.zip",)),
    "medgen": Publication(
        "https://ftp.ncbi.nlm.nih.gov/pub/medgen/", tuple(f"{table}.RRF.gz" for table in _MEDGEN_TABLES)
    ),
    "mesh": Publication("https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/", ("desc{year}.gz",)),
    "mondo": Publication(_OBO_FOUNDRY, ("mondo.obo",)),
    "hpo": Publication(_OBO_FOUNDRY, ("hp.obo",)),
}
