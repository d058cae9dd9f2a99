"""Vocabularies that need no licence, and where their publishers keep them."""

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
