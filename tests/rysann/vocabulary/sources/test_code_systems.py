"""LOINC, RxNorm, ICD-10-CM and FHIR."""

import json
import zipfile

import pytest

from rysann import InputError, Vocabulary
from rysann.formats import Code, read_documents, write_form
from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM

LOINC = {
    "LoincTable/Loinc.csv": """\
"LOINC_NUM","COMPONENT","CLASS","CLASSTYPE","STATUS","RELATEDNAMES2","SHORTNAME","LONG_COMMON_NAME","COMMON_TEST_RANK"
"1-1","Sodium","CHEM","1","ACTIVE","Na; Chemistry","Sodium SerPl-sCnc","Sodium [Moles/volume] in Serum","5"
"2-2","Sodium","CHEM","1.0","TRIAL","Na; Chemistry","","Sodium in Sweat","0"
"3-3","Zorbase","CHEM","1","ACTIVE","Chemistry","","Zorbase in Serum","0"
"4-4","Sodium","CHEM","1","DEPRECATED","","","Deprecated Sodium","0"
"5-5","Smokes","H&P.HX","2","DISCOURAGED","","","Smokes","0"
""",
    "LoincTable/MapTo.csv": '"LOINC","MAP_TO","COMMENT"\n"4-4","1-1",""\n',
    "LoincTableCore/LoincTableCore.csv": '"LOINC_NUM","LONG_COMMON_NAME"\n"4-4","Deprecated Sodium"\n',
    "deDE15Variant.csv": ("LOINC_NUM,COMPONENT,LinguisticVariantDisplayName\n1-1,Natrium,\n"),
    "AccessoryFiles/AnswerList.csv": (
        "AnswerListId,AnswerListName,AnswerStringId,DisplayText\nLL1-1,Level,LA1-1,High\nLL2-2,Outside,,\n"
    ),
    "AccessoryFiles/LoincAnswerListLink.csv": "LoincNumber,AnswerListId\n3-3,LL1-1\n",
    "AccessoryFiles/ComponentHierarchyBySystem.csv": (
        "PATH_TO_ROOT,SEQUENCE,IMMEDIATE_PARENT,CODE,CODE_TEXT\n,1,,LP1-1,Salts\nLP1-1,1,LP1-1,2-2,Sodium\n"
    ),
    "AccessoryFiles/Other.csv": "id,name\n1,not a term\n",
}


def folder_of(save, tmp_path, files, name="release"):
    for path, text in files.items():
        save(f"{name}/{path}", text)
    return tmp_path / name


def test_loinc(read, save, tmp_path):
    release = folder_of(save, tmp_path, LOINC)
    found = read(release)
    assert set(found.names) == {"LOINC:1-1", "LOINC:2-2", "LOINC:3-3", "LOINC:LA1-1"}
    assert found.names["LOINC:1-1"] == {
        "Sodium [Moles/volume] in Serum": PREFERRED,
        **dict.fromkeys(["Sodium SerPl-sCnc", "Sodium in Serum", "Sodium"], SYNONYM),
        **dict.fromkeys(["Na", "Na in Serum"], LOOSE),
    }
    assert found.names["LOINC:2-2"] == {
        "Sodium in Sweat": PREFERRED,
        **dict.fromkeys(["Sodium", "Na", "Na in Sweat"], LOOSE),
    }
    assert (found.types["LOINC:1-1"], found.types["LOINC:LA1-1"]) == ("CHEM|Laboratory", "Answer")
    assert (found.former, found.unused["LOINC:5-5"]) == ({"LOINC:4-4": "LOINC:1-1"}, ("discouraged", ""))
    assert found.related == {("LOINC:3-3", "LOINC:LA1-1")}
    assert set(read(release, roots=["LL1-1", "LOINC:LP1-1"]).names) == {"LOINC:2-2", "LOINC:LA1-1"}


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"CHEM","1"', '"ＣＨＥＭ","１"'),
        ("DEPRECATED", "ＤＥＰＲＥＣＡＴＥＤ"),
        ("STATUS", "ＳＴＡＴＵＳ"),
        ("Na; ", "Ｎａ；　"),
        ('"CHEM","1"', '"CHEM","1.00E+00"'),
        ('"1.0"', '"1,0"'),
        ('"5"', '"5E+00"'),
        ('"LOINC_NUM","COMPONENT"', 'Exported today\n"LOINC_NUM","COMPONENT"'),
    ],
)
def test_loinc_reads_alike_however_a_cell_is_typed(read, save, tmp_path, clean, typed):
    changed = {name: text.replace(clean, typed) for name, text in LOINC.items()}
    assert read(folder_of(save, tmp_path, changed, "changed")) == read(folder_of(save, tmp_path, LOINC))


@pytest.mark.parametrize("damaged", ["1.00E+01", "Jan-01", "ＬＰ１-１"])
@pytest.mark.parametrize(
    ("cell", "place"),
    [(",LA1-1,", "AnswerList.csv.*2"), (",LP1-1,2", "System.csv.*3"), (",LP1-1,S", "System.csv.*2")],
)
def test_a_damaged_loinc_id_is_named_with_its_line(read, save, tmp_path, cell, place, damaged):
    typed = cell.replace(cell.split(",")[1], damaged)
    with pytest.raises(InputError, match=f"{place}: .* is no "):
        read(folder_of(save, tmp_path, {name: text.replace(cell, typed) for name, text in LOINC.items()}))


def test_a_whole_loinc_release_is_read_from_its_table_of_terms(read, save, tmp_path):
    header, first, *_ = LOINC["LoincTable/Loinc.csv"].splitlines()
    one = f"{header}\n{first}\n"
    linked = "LoincNumber,LongCommonName,PartNumber,PartName,PartTypeName\n1-1,Wrong,LP1-1,Wrong,COMPONENT\n"
    accessories = {
        "Updates/UpdatesAdditionalFields.csv": f'"RecType",{header}\n"BEFORE",{first}\n',
        "Updates/Updates.csv": "RecType,LOINC_NUM,COMPONENT\nADD,9-9,Wrong\n",
        "Updates/UpdatesReadMe.txt": "The changes since the last release.\n",
        "ChangeSnapshot/LoincChangeSnapshot.csv": "VersionEffective,LOINC_NUM,Property\n2.1,1-1,CLASS\n",
        "ChangeSnapshot/PartChangeSnapshot.csv": "VersionEffective,PartNumber,PROPERTY\n2.1,LP1-1,Name\n",
        "PanelsAndForms/Loinc.csv": one.replace("\n", ",Wider\n"),
        "PanelsAndForms/PanelsAndForms.csv": "ParentId,ParentLoinc,ID,Loinc,LoincName\n1,1-1,2,2-2,Wrong\n",
        "PanelsAndForms/AnswerList.csv": "AnswerListId,AnswerStringId,DisplayText,A,B\nLL2-2,,,,\n",
        "PanelsAndForms/LoincAnswerListLink.csv": "LoincNumber,AnswerListId,Wider\n1-1,LL2-2,\n",
        "ConsumerName/ConsumerName.csv": "LoincNumber,ConsumerName\n1-1,Sodium\n",
        "GroupFile/Group.csv": "ParentGroupId,GroupId,Group,Status\nLG1-1,LG2-2,Wrong,Active\n",
        "GroupFile/GroupAttributes.csv": "ParentGroupId,GroupId,Type,Value\nLG1-1,LG2-2,Use,Wrong\n",
        "GroupFile/GroupLoincTerms.csv": "Category,GroupId,LoincNumber,LongCommonName\nA,LG2-2,1-1,Wrong\n",
        "GroupFile/ParentGroup.csv": "ParentGroupId,ParentGroup,Status\nLG1-1,Wrong,Active\n",
        "GroupFile/ParentGroupAttributes.csv": "ParentGroupId,Type,Value\nLG1-1,Use,Wrong\n",
        "PartFile/Part.csv": "PartNumber,PartTypeName,PartName,Status\nLP1-1,COMPONENT,Wrong,ACTIVE\n",
        "PartFile/LoincPartLink_Primary.csv": linked,
        "PartFile/LoincPartLink_Supplementary.csv": linked,
        "PartFile/PartRelatedCodeMapping.csv": "PartNumber,PartName,ExtCodeId\nLP1-1,Wrong,1\n",
        "DocumentOntology/DocumentOntology.csv": linked,
        "LoincRsnaRadiologyPlaybook/LoincRsnaRadiologyPlaybook.csv": linked,
        "ImagingDocuments/ImagingDocumentCodes.csv": "LOINC_NUM,LONG_COMMON_NAME\n1-1,Wrong\n",
        "UniversalLabOrders/Orders.csv": "LOINC_NUM,LONG_COMMON_NAME,ORDER_OBS\n1-1,Wrong,Both\n",
        "LoincIeeeMedicalDeviceCodeMappingTable/Ieee.csv": "LOINC_NUM,LOINC_LONG_COMMON_NAME\n1-1,Wrong\n",
        "LinguisticVariants/LinguisticVariants.csv": "ID,ISO_LANGUAGE,LANGUAGE_NAME\n15,de,German\n",
        "LinguisticVariants/deDE15LinguisticVariant.csv": one.replace("Sodium", "Natrium"),
    }
    files = LOINC | {f"AccessoryFiles/{name}": text for name, text in accessories.items()}
    files["LoincTable/SourceOrganization.csv"] = "ID,COPYRIGHT_ID,NAME\n1,A,Wrong\n"
    files |= {"LoincTableCore/MapTo.csv": LOINC["LoincTable/MapTo.csv"], "loinc.xml": "<CodeSystem/>"}
    with zipfile.ZipFile(whole := tmp_path / "Loinc.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    assert read(whole) == read(folder_of(save, tmp_path, LOINC))
    with pytest.raises(InputError, match="terms are in Loinc.csv"):
        read(save("log.csv", accessories["Updates/UpdatesAdditionalFields.csv"]))


def atom(cui, source, kind, name, suppress="N"):
    return f"{cui}|ENG||||||1||||{source}|{kind}|X{cui}|{name}||{suppress}||\n"


ATOMS = (
    atom(1, "MMSL", "GN", "Zorbamol base")
    + atom(1, "RXNORM", "IN", "zorbamol")
    + atom(2, "RXNORM", "BN", "Zorbex")
    + atom(3, "RXNORM", "PSN", "Zorbamol 5 MG Pill")
    + atom(3, "RXNORM", "SCD", "zorbamol 5 MG Oral Tablet")
    + atom(4, "RXNORM", "BN", "Oldex", "O")
    + atom(4, "MMSL", "BN", "OLDEX")
    + atom(5, "MMSL", "CD", "Tongue depressor")
)
RXNORM = {
    "rrf/RXNCONSO.RRF": ATOMS,
    "prescribe/rrf/RXNCONSO.RRF": atom(1, "RXNORM", "IN", "zorbamol"),
    "rrf/RXNREL.RRF": (
        "|7|AUI|SY||8|AUI||R1||MMSL||||||\n"
        "1||CUI|RN|2||CUI|tradename_of|R2||RXNORM||||||\n"
        "3||CUI|RO|1||CUI|ingredient_of|R3||RXNORM||||||\n"
    ),
    "rrf/RXNCUICHANGES.RRF": "71|X1|MMSL|GN|Zorbamol base|3|1|\n",
    "rrf/RXNDOC.RRF": "TTY|IN|expanded_form|Name for an ingredient|\n",
    "rrf/RXNSAB.RRF": "C1|C2|RXNORM_30AA|RXNORM|RxNorm Vocabulary|\n",
    "rrf/RXNSAT.RRF": "1|||1|AUI|1|||RXN_HUMAN_DRUG|RXNORM|US|N||\n",
    "rrf/RXNSTY.RRF": "1|T121|A1.4.1.1.1|Pharmacologic Substance|||\n",
    "scripts/oracle/RXNCONSO.ctl": "load data\ninfile 'RXNCONSO.RRF'\n",
    "scripts/mysql/Table_scripts_mysql_rxn.sql": "CREATE TABLE RXNCONSO (RXCUI varchar(8));\n",
    "Readme_Full_02012030.txt": "The full release.\n",
    "rrf/RXNCUI.RRF": "8|RXNORM_04AC|RXNORM_05AA|1|3|\n9|RXNORM_04AC|RXNORM_05AA|1|9|\n",
    "rrf/RXNATOMARCHIVE.RRF": "70||zorbamole|||||||||RXNORM_04AC|7|RXNORM|IN|1|\n",
}


def test_rxnorm(read, save, tmp_path):
    release = folder_of(save, tmp_path, RXNORM, "RxNorm_full_02012030")
    found = read(release)
    assert (found.title, found.release) == ("RxNorm", "2030-02-01")
    assert found.names["RXNORM:1"] == {"zorbamol": PREFERRED, "Zorbamol base": SYNONYM}
    assert found.names["RXNORM:3"]["zorbamol 5 MG Oral Tablet"] == PREFERRED
    assert found.types == {"RXNORM:1": "IN", "RXNORM:2": "BN", "RXNORM:3": "SCD"}
    assert found.parents == {("RXNORM:2", "RXNORM:1"), ("RXNORM:3", "RXNORM:1")}
    assert found.former == {"RXNORM:7": "RXNORM:1", "RXNORM:8": "RXNORM:3"}
    assert found.unused["RXNORM:4"] == found.unused["RXNORM:9"] == ("retired", "")
    assert set(read(release, types=["Ingredient", "BN"]).names) == {"RXNORM:1", "RXNORM:2"}
    assert "RXNORM:5" not in read(release, sabs=["RXNORM"]).names


def test_bare_rxnorm_ids_resolve_whatever_the_file_is_called(save):
    vocabulary = Vocabulary.open(save("drugs.txt", ATOMS))
    assert vocabulary.resolve(["1", "RxCUI:2", "5", "4"]) == ["RXNORM:1", "RXNORM:2", "RXNORM:5", None]


TABULAR = """<?xml version="1.0"?><ICD10CM.tabular><version>2030</version>
<chapter><name>19</name><desc>Injury (S00-T88)</desc><section id="S00-S09"><desc>Head (S00-S09)</desc>
<diag><name>S01</name><desc>Open (deep) wound</desc><includes><note>cut</note></includes>
<excludes1><note>bruise (S00.-)</note></excludes1>
<sevenChrDef><extension char="A">initial encounter</extension></sevenChrDef>
<diag><name>S01.1</name><desc>Wound of lid</desc><inclusionTerm><note>Torn lid</note></inclusionTerm></diag>
</diag></section></chapter></ICD10CM.tabular>"""
ORDER = "".join(
    f"{number:05} {code:7} {billable} {short:60} {name}\r\n"
    for number, code, billable, short, name in [
        (1, "S01", 0, "Open wound", "Open (deep) wound"),
        (2, "S011", 0, "Wound of lid", "Wound of lid"),
        (3, "S011XXA", 1, "Wound of lid, init", "Wound of lid, initial encounter"),
    ]
)


@pytest.mark.parametrize("text", [TABULAR, ORDER])
def test_icd10cm(read, save, text):
    found = read(path := save("icd10cm-2030.txt", text))
    assert (found.title, found.release) == ("ICD-10-CM", "2030")
    assert found.parents == {("ICD10CM:S01.1", "ICD10CM:S01"), ("ICD10CM:S01.1XXA", "ICD10CM:S01.1")}
    assert found.names["ICD10CM:S01"]["Open wound"] == SYNONYM
    assert found.names["ICD10CM:S01.1XXA"]["Wound of lid, initial encounter"] == PREFERRED
    assert set(read(path, types=["billable"]).names) == {"ICD10CM:S01.1XXA"}
    assert Vocabulary.open(path).resolve(["S011", "s01.1", "ICD-10-CM:S011"]) == ["ICD10CM:S01.1"] * 3


def test_the_notes_and_headings_of_the_tabular_list(read, save):
    found = read(save("a.xml", TABULAR), roots=["S00-S09"])
    assert found.names["ICD10CM:S01"] == {"Open (deep) wound": PREFERRED, "Open wound": SYNONYM, "cut": LOOSE}
    assert found.names["ICD10CM:S01.1"]["Torn lid"] == SYNONYM and found.types["ICD10CM:S01"] == "Injury"


def test_the_icd_code_file(read, save):
    found = read(save("a.txt", "A000    Cholera, classical\nS011XXA Wound of lid\n"))
    assert set(found.names) == {"ICD10CM:A00.0", "ICD10CM:S01.1XXA"}
    with pytest.raises(InputError, match="line 4: expected an ICD-10-CM code"):
        read(save("a.txt", ORDER + "00004 S02"))


SYSTEM = "http://example.org/pain"
CODE_SYSTEM = {
    "url": SYSTEM,
    "name": "Pain",
    "version": "2",
    "property": [{"code": "up", "uri": "http://hl7.org/fhir/concept-properties#parent"}],
    "concept": [
        {
            "code": "pain",
            "display": "Pain",
            "definition": "It hurts.",
            "designation": [{"language": "en-GB", "value": "Ache"}, {"language": "de", "value": "Schmerz"}],
            "concept": [{"code": "head", "display": "Headache"}],
        },
        {"code": "colic", "property": [{"code": "up", "valueCode": "pain"}]},
        {"code": "_all", "display": "All", "property": [{"code": "notSelectable", "valueBoolean": True}]},
        {
            "code": "old",
            "display": "Megrim",
            "property": [
                {"code": "status", "valueCode": "retired"},
                {"code": "replacedBy", "valueCode": "head"},
            ],
        },
    ],
    "resourceType": "CodeSystem",
}


def test_a_code_system(read, save):
    found = read(path := save("a.json", json.dumps(CODE_SYSTEM)))
    pain, head, colic = (f"{SYSTEM}#{code}" for code in ("pain", "head", "colic"))
    assert (found.title, found.release, found.definitions) == ("Pain", "2", {pain: "It hurts."})
    assert found.names == {
        pain: {"Pain": PREFERRED, "Ache": SYNONYM},
        head: {"Headache": PREFERRED},
        colic: {"colic": PREFERRED},
    }
    assert (found.parents, found.former) == ({(head, pain), (colic, pain)}, {f"{SYSTEM}#old": head})
    assert read(path, language="GER").names[pain]["Schmerz"] == PREFERRED


def test_a_local_code_goes_into_a_questionnaire_with_its_system(save):
    concept = Vocabulary.open(save("a.json", json.dumps(CODE_SYSTEM))).concept("head")
    form = save("q.json", '{"resourceType": "Questionnaire", "item": [{"linkId": "1", "text": "Headache?"}]}')
    write_form(form, form, {"1": [Code(concept.id, concept.name, True)]})
    coding = json.loads(form.read_text())["item"][0]["code"][0]
    assert (coding["system"], coding["code"]) == (SYSTEM, "head")
    assert read_documents(form)[0].concepts == {concept.id}


def test_value_sets(read, save, caplog):
    codes = [
        {"system": "http://snomed.info/sct", "code": "195967001", "display": "Asthma"},
        {"system": "http://loinc.org", "code": "1-1", "display": "Gone", "inactive": True},
    ]
    expanded = {"resourceType": "ValueSet", "expansion": {"total": 9, "contains": [{"contains": codes}]}}
    bundle = {"resourceType": "Bundle", "entry": [{"resource": expanded}]}
    assert read(save("a.json", json.dumps(bundle))).names == {"SNOMEDCT:195967001": {"Asthma": PREFERRED}}
    assert "one page, with 2 of 9 codes" in caplog.text
    with pytest.raises(InputError, match="is not expanded"):
        read(
            save(
                "a.json",
                json.dumps({"resourceType": "ValueSet", "compose": {"include": [{"system": SYSTEM}]}}),
            )
        )


def code_system(save, *concepts):
    return save("own.json", json.dumps({"resourceType": "CodeSystem", "url": "urn:own", "concept": concepts}))


@pytest.mark.parametrize(
    ("stated", "is_in_use"),
    [
        ({"code": "status", "valueCode": "deprecated"}, True),
        ({"code": "deprecated", "valueDateTime": "2001-01-01"}, True),
        ({"code": "deprecationDate", "valueDateTime": "2001-01-01"}, True),
        ({"code": "retirementDate", "valueDateTime": "2999"}, True),
        ({"code": "retirementDate", "valueDateTime": "2001-01-01T10:00:00Z"}, False),
        ({"code": "status", "valueCode": "retired"}, False),
        ({"code": "inactive", "valueBoolean": True}, False),
    ],
)
def test_a_fhir_concept_is_in_use_until_it_is_retired(read, save, stated, is_in_use):
    found = read(code_system(save, {"code": "a"}, {"code": "b", "property": [stated]}))
    assert ("urn:own#b" in found.names) == is_in_use


@pytest.mark.parametrize(
    ("language", "name"), [("ENG", "Anemia"), ("en-GB", "Anaemia"), ("nl", "Bloedziekte")]
)
def test_the_best_designation_names_a_fhir_concept(read, save, language, name):
    designations = [
        {"language": "en-GB", "value": "Anaemia"},
        {"language": "nl", "value": "Bloedarmoede", "use": {"code": "consumer"}},
        {"language": "nl", "value": "Bloedziekte"},
    ]
    path = code_system(save, {"code": "a", "display": "Anemia", "designation": designations})
    assert read(path, language=language).names["urn:own#a"][name] == PREFERRED
