import pytest

from rysann.errors import InputError
from rysann.vocabulary.index import PREFERRED, SYNONYM

DESCRIPTORS = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset_20300101.dtd">
<DescriptorRecordSet LanguageCode = "eng">
<DescriptorRecord>
 <DescriptorUI>D000002</DescriptorUI><DescriptorName><String>Zorbosis</String></DescriptorName>
 <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
  <DescriptorUI>D000003</DescriptorUI><DescriptorName><String>Zorbs</String></DescriptorName>
 </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
 <TreeNumberList><TreeNumber>C01.100</TreeNumber></TreeNumberList>
 <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>Too many zorbs.
  </ScopeNote><TermList>
  <Term><String>Zorbosis</String></Term><Term><String>Disease, Zorb</String></Term>
 </TermList></Concept></ConceptList>
</DescriptorRecord>
<DescriptorRecord>
 <DescriptorUI>D000001</DescriptorUI><DescriptorName><String>Infections</String></DescriptorName>
 <TreeNumberList><TreeNumber>C01</TreeNumber></TreeNumberList>
</DescriptorRecord>
<DescriptorRecord>
 <DescriptorUI>D000003</DescriptorUI><DescriptorName><String>Zorbs</String></DescriptorName>
 <TreeNumberList><TreeNumber>B01</TreeNumber></TreeNumberList>
</DescriptorRecord>
</DescriptorRecordSet>
"""
SUPPLEMENT = """<SupplementalRecordSet><SupplementalRecord>
 <SupplementalRecordUI>C000004</SupplementalRecordUI>
 <SupplementalRecordName><String>Zorbosis 2</String></SupplementalRecordName>
 <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo>
  <DescriptorUI>*D000002</DescriptorUI>
 </DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
</SupplementalRecord></SupplementalRecordSet>
"""


def test_descriptors(read, save):
    found = read(save("mesh.xml", DESCRIPTORS))
    assert (found.title, found.release) == ("MeSH", "2030")
    assert found.names["MESH:D000002"] == {"Zorbosis": PREFERRED, "Disease, Zorb": SYNONYM}
    assert found.definitions == {"MESH:D000002": "Too many zorbs."}
    assert found.parents == {("MESH:D000002", "MESH:D000001")}
    assert found.related == {("MESH:D000002", "MESH:D000003")}


@pytest.mark.parametrize("category", ["B", "organisms"])
def test_tree_categories_are_types(read, save, category):
    assert list(read(save("mesh.xml", DESCRIPTORS), types=[category]).names) == ["MESH:D000003"]


def test_supplementary_records_hang_under_their_headings(read, save):
    found = read(save("desc.xml", DESCRIPTORS), save("supp.xml", SUPPLEMENT), roots=["D000002"])
    assert list(found.names) == ["MESH:C000004", "MESH:D000002"]


def test_cut_short(read, save):
    with pytest.raises(InputError, match="malformed"):
        read(save("mesh.xml", DESCRIPTORS[:-30]))
