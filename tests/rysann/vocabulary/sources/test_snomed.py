import io
import zipfile

import pytest

from rysann import InputError
from rysann.vocabulary.index import PREFERRED, SYNONYM

FULL_NAME, OTHER, DEFINITION = 900000000000003001, 900000000000013009, 900000000000550004
US, GB, LIKED = 900000000000509007, 900000000000508004, 900000000000548007
ROOT, EDEMA, SAME, VAGUE, REVIVED = (f"SNOMEDCT:{number}" for number in (101, 102, 103, 104, 105))


def rf2(columns, *rows):
    lines = [("id", "effectiveTime", "active", "moduleId", *columns.split())]
    lines += [(*row[:3], 9, *row[3:]) for row in rows]
    return "".join("\t".join(map(str, line)) + "\r\n" for line in lines)


DESCRIPTION = "conceptId languageCode typeId term"
FILES = {
    "sct2_Concept_Full.txt": rf2(
        "definitionStatusId",
        *[(103, 20300101, 0, 1), (105, 20300101, 1, 1), (105, 20100101, 0, 1), (104, 20200101, 0, 1)],
        *[(number, 20020131, 1, 1) for number in range(101, 106)],
    ),
    "sct2_Description_Full-en.txt": rf2(
        DESCRIPTION,
        (11, 20020131, 1, 101, "en", FULL_NAME, "Finding (finding)"),
        (12, 20020131, 1, 102, "en", FULL_NAME, "Edema of limb (lower) (disorder)"),
        (13, 20020131, 1, 102, "en", OTHER, "Oedema of leg"),
        (14, 20100101, 1, 102, "en", OTHER, "Edema of leg"),
        (14, 20020131, 1, 102, "en", OTHER, "Edema of legg"),
        (15, 20020131, 1, 102, "en", OTHER, "Dropsy"),
        (15, 20200101, 0, 102, "en", OTHER, "Dropsy"),
        (16, 20020131, 1, 102, "en", OTHER, '"Puffy" leg'),
        (17, 20020131, 1, 102, "es", OTHER, "edema de pierna"),
        (18, 20020131, 1, 103, "en", FULL_NAME, "Swollen leg (disorder)"),
        (19, 20020131, 1, 105, "en", FULL_NAME, "Cough\xa0(finding)"),
    ),
    "sct2_TextDefinition_Full.txt": rf2(DESCRIPTION, (21, 20020131, 1, 102, "en", DEFINITION, "Fluid.")),
    "sct2_Relationship_Full.txt": rf2(
        "sourceId destinationId typeId",
        (31, 20020131, 1, 102, 101, 116680003),
        (32, 20020131, 1, 105, 102, 116680003),
        (32, 20100101, 0, 105, 102, 116680003),
        (33, 20020131, 1, 105, 101, 42752001),
    ),
    "der2_cRefset_LanguageFull.txt": rf2(
        "refsetId referencedComponentId acceptabilityId",
        ("a-1", 20020131, 1, GB, 13, LIKED),
        ("a-2", 20020131, 1, US, 14, LIKED),
        ("a-3", 20020131, 1, US, 12, LIKED),
    ),
    "der2_cRefset_AssociationFull.txt": rf2(
        "refsetId referencedComponentId targetComponentId",
        ("b-1", 20300101, 1, 900000000000527005, 103, 102),
        ("b-2", 20200101, 1, 900000000000523009, 104, 105),
    ),
}


@pytest.fixture(params=["folder", "zip"])
def release(request, save):
    if request.param == "folder":
        return [save(f"release/Full/{name}", text) for name, text in FILES.items()][0].parent.parent
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in {**FILES, "Readme.pdf": "%PDF", "release_package_information.json": "{}"}.items():
            archive.writestr(f"SnomedCT/{name}", text)
    return save("release.zip", data.getvalue())


def test_full_width_letters_are_plain_ones_except_in_east_asian_text(read, save):
    def saved(folder, files):
        return [save(f"{folder}/{name}", text) for name, text in files.items()][0].parent

    typed = {
        name: text.replace("\ten\t", "\tｅｎ\t").replace("(dis", "（ｄｉｓ") for name, text in FILES.items()
    }
    assert read(saved("typed", typed)) == read(saved("clean", FILES))
    japanese = {name: text.replace("Edema of leg", "浮腫（下肢）") for name, text in FILES.items()}
    assert "浮腫（下肢）" in read(saved("japanese", japanese)).names[EDEMA]


def test_the_latest_active_rows_count(read, release):
    found = read(release)
    assert (found.title, found.release, set(found.names)) == ("SNOMED CT", "20300101", {ROOT, EDEMA, REVIVED})
    synonyms = dict.fromkeys(["Oedema of leg", "Edema of limb (lower)", '"Puffy" leg'], SYNONYM)
    assert found.names[EDEMA] == {"Edema of leg": PREFERRED, **synonyms}
    assert found.types == {ROOT: "finding", EDEMA: "disorder", REVIVED: "finding"}
    assert found.definitions == {EDEMA: "Fluid."}
    assert (found.parents, found.related) == ({(EDEMA, ROOT)}, {(ROOT, REVIVED)})
    assert found.former == {SAME: EDEMA}
    assert found.unused == {SAME: ("retired", EDEMA), VAGUE: ("retired", REVIVED)}


def test_another_language(read, release):
    assert read(release, language="SPA").names == {EDEMA: {"edema de pierna": PREFERRED}}
    with pytest.raises(InputError, match="no name is in the language GER; it has en, es"):
        read(release, language="GER")


def test_british_english_is_chosen_by_its_tag(read, release):
    names = read(release, language="en-GB").names[EDEMA]
    assert (names["Oedema of leg"], names["Edema of leg"]) == (PREFERRED, SYNONYM)


def translation(save, terms, members):
    """Terms of (id, concept, text) in Dutch, and the (set, term) pairs that are preferred."""
    rows = [(id, 20300101, 1, concept, "nl", OTHER, text) for id, concept, text in terms]
    save("nl/sct2_Description_Snapshot-nl.txt", rf2(DESCRIPTION, *rows))
    liked = [(f"c-{n}", 20300101, 1, *member, LIKED) for n, member in enumerate(members)]
    columns = "refsetId referencedComponentId acceptabilityId"
    return save("nl/der2_cRefset_LanguageSnapshot-nl.txt", rf2(columns, *liked)).parent


@pytest.mark.parametrize(
    "members",
    [
        [(31000146106, 42), (15551000146102, 41), (15551000146102, 43)],  # A known set for patients.
        [(902, 42), (901, 41), (901, 43)],  # One whose title says so.
        [(903, 42), (903, 43), (902, 41)],  # A smaller one.
    ],
)
def test_the_clinical_term_beats_the_lay_one(read, release, save, members):
    terms = [(41, 102, "dik been"), (42, 102, "oedeem van been"), (43, 105, "hoest")]
    dutch = translation(save, [*terms, (44, 901, "patiëntvriendelijke taalreferentieset")], members)
    names = read(release, dutch, language="nl").names[EDEMA]
    assert names == {"oedeem van been": PREFERRED, "dik been": SYNONYM}


def test_an_untranslated_parent_keeps_the_hierarchy_whole(read, release, save):
    dutch = translation(save, [(41, 101, "bevinding"), (42, 105, "hoest")], [])
    is_a = rf2("sourceId destinationId typeId", (32, 20300101, 1, 105, 102, 116680003))
    save("nl/sct2_Relationship_Snapshot.txt", is_a)
    found = read(release, dutch, language="DUT", roots=[ROOT])
    assert (set(found.names), found.parents) == ({ROOT, REVIVED}, {(REVIVED, ROOT)})
    assert set(read(release, dutch, language="DUT", roots=[EDEMA]).names) == {REVIVED}


def test_every_other_file_of_a_release_changes_nothing(read, release, save):
    member = "refsetId referencedComponentId"
    others = {
        "Terminology/sct2_StatedRelationship": "sourceId destinationId relationshipGroup typeId",
        "Terminology/sct2_RelationshipConcreteValues": "sourceId value relationshipGroup typeId",
        "Terminology/sct2_sRefset_OWLExpression": f"{member} owlExpression",
        "Refset/Content/der2_Refset_Simple": member,
        "Refset/Content/der2_cRefset_AttributeValue": f"{member} valueId",
        "Refset/Map/der2_sRefset_SimpleMap": f"{member} mapTarget",
        "Refset/Map/der2_iisssccRefset_ExtendedMap": f"{member} mapGroup mapPriority mapRule mapTarget",
        "Refset/Metadata/der2_cciRefset_RefsetDescriptor": f"{member} attributeDescription attributeType",
        "Refset/Metadata/der2_ciRefset_DescriptionType": f"{member} descriptionFormat descriptionLength",
        "Refset/Metadata/der2_ssRefset_ModuleDependency": f"{member} sourceEffectiveTime targetEffectiveTime",
        "Refset/Metadata/der2_cRefset_MRCMModuleScope": f"{member} mrcmRuleRefsetId",
        "Refset/Metadata/der2_sssssssRefset_MRCMDomain": f"{member} domainConstraint parentDomain",
        "Refset/Metadata/der2_cissccRefset_MRCMAttributeDomain": f"{member} domainId grouped",
        "Refset/Metadata/der2_ssccRefset_MRCMAttributeRange": f"{member} rangeConstraint attributeRule",
    }
    files = {f"Full/{name}": text for name, text in FILES.items()}
    for name, columns in others.items():
        files[f"Full/{name}_Full.txt"] = rf2(columns, (51, 20020131, 1, *[101] * len(columns.split())))
    files["Full/sct2_Identifier_Full.txt"] = "alternateIdentifier\teffectiveTime\tactive\tmoduleId\r\n"
    files |= {name.replace("Full", "Snapshot"): text for name, text in files.items()}
    files |= {"Readme_en_20300101.txt": "id\tname\n1\tnone\n", "release_package_information.json": "{}"}
    whole = [save(f"whole/{name}", text) for name, text in files.items()][-1].parent
    assert read(whole) == read(release)


def test_an_extension_overrides_the_release(read, release, save):
    later = save("own/sct2_Concept_Snapshot.txt", rf2("definitionStatusId", (105, 20310101, 0, 1)))
    assert set(read(release, later.parent).names) == {ROOT, EDEMA}


def test_a_description_file_gives_concept_ids(read, save, caplog):
    assert EDEMA in read(save("terms.tsv", FILES["sct2_Description_Full-en.txt"])).names
    assert "retired concepts cannot be told apart" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", FILES["sct2_Concept_Full.txt"], "names of SNOMED CT are in sct2_Description"),
        ("sct2_Description_Delta.txt", FILES["sct2_Description_Full-en.txt"], "only what has changed"),
        (
            "a.txt",
            rf2(DESCRIPTION, (1, 20020131, 1, 1, "en", "9E+17", "a")),
            r"line 2: '9E\+17' is no typeId",
        ),
    ],
)
def test_what_cannot_be_read(read, save, name, text, message):
    with pytest.raises(InputError, match=message):
        read(save(name, text))
