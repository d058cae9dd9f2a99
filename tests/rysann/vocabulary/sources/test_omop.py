import csv
import io

import pytest

from rysann import Annotator, InputError, Vocabulary
from rysann.vocabulary.index import PREFERRED, SYNONYM

TABLES = {
    "CONCEPT.csv": [
        "concept_id|concept_name|domain_id|vocabulary_id|standard_concept|concept_code|invalid_reason",
        "1|Disorder|Condition|SNOMED|S|64572001|",
        '2|"Brittle" asthma, severe|Condition|SNOMED|S|195967001|',
        "3|Zorbic wheeze|Condition|SNOMED||155574008|U",
        "4|Asthma with rash|Condition|ICD10CM||J45.9|",
        "5|Rash|Condition|SNOMED|S|271807003|",
        "6|Old wheeze|Condition|Read||H33|U",
        "7|Deleted|Condition|SNOMED||7|D",
        "8|zorblimab|Drug|RxNorm Extension|S|OMOP8|",
        "9|Antibodies|Drug|ATC|C|L01|",
        "10|zorblimab tablet|Drug|RxNorm|S|10|",
    ],
    "CONCEPT_RELATIONSHIP.csv": [
        "concept_id_1|concept_id_2|relationship_id|invalid_reason",
        *[
            "2|2|Maps to|",
            "3|2|Maps\xa0to|",
            "2|3|Mapped from|",
            "4|2|Maps to|",
            "4|5|Maps to|",
            "7|5|Maps to|D",
        ],
        *["6|3|Concept replaced by|", "2|1|Is a|", "1|5|Subsumes|", "3|5|Is a|", "8|2|May treat|"],
    ],
    "CONCEPT_SYNONYM.csv": [
        "concept_id|concept_synonym_name|language_concept_id",
        *["5|Exanthem|4180186", "5|exantema|4182511", "3|Zorbic huff|4180186"],
    ],
    "CONCEPT_ANCESTOR.csv": [
        "ancestor_concept_id|descendant_concept_id|min_levels_of_separation",
        *["8|8|0", "8|10|1", "9|8|1"],
    ],
    "VOCABULARY.csv": ["vocabulary_id|vocabulary_version", "None|v5.0 01-JAN-30", "SNOMED|2029"],
    "CONCEPT_CPT4.csv": [
        "concept_id|concept_name|domain_id|vocabulary_id|standard_concept|concept_code|invalid_reason",
        "11||Procedure|CPT4|S|99999|",
    ],
    "CONCEPT_CLASS.csv": ["concept_class_id|concept_class_name|concept_class_concept_id", "Drug|Drug|1"],
    "RELATIONSHIP.csv": [
        "relationship_id|relationship_name|is_hierarchical|defines_ancestry|reverse_relationship_id",
        "Is a|Is a|1|0|Subsumes",
    ],
    "DRUG_STRENGTH.csv": ["drug_concept_id|ingredient_concept_id|amount_value|invalid_reason", "10|8|5|"],
    "readme.txt": ["Run cpt.sh"],
    "cpt.sh": ["java -jar cpt4.jar"],
    "DOMAIN.csv": ["domain_id|domain_name", "Drug|Drug"],
}


def exported(rows, **style):
    csv.writer(out := io.StringIO(), **style).writerows(row.split("|") for row in rows)
    return out.getvalue()


STYLES = {
    "athena": lambda rows: "\n".join(rows).replace("|", "\t") + "\n",
    "database": exported,
    "spreadsheet": lambda rows: f"An export\r\n\r\n{exported([rows[0].upper(), *rows[1:]], delimiter=';')}",
    "utf-16": lambda rows: exported(rows, quoting=csv.QUOTE_ALL).encode("utf-16"),
}


@pytest.fixture
def athena(save):
    return [save(f"athena/{name}", STYLES["athena"](rows)) for name, rows in TABLES.items()][0].parent


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("block", [40, 1 << 20])
def test_only_standard_concepts_are_concepts(read, save, monkeypatch, style, block):
    monkeypatch.setattr("rysann.vocabulary.sources.columns._BLOCK_BYTES", block)
    found = read([save(name, STYLES[style](rows)) for name, rows in TABLES.items()][0].parent)
    assert (found.release, set(found.names)) == ("v5.0 01-JAN-30", {f"OMOP:{n}" for n in (1, 2, 5, 8, 10)})
    assert found.names["OMOP:2"] == {
        '"Brittle" asthma, severe': PREFERRED,
        **dict.fromkeys(["Zorbic wheeze", "Zorbic huff", "Old wheeze"], SYNONYM),
        "Asthma with rash": SYNONYM,
    }
    assert found.names["OMOP:5"] == {"Rash": PREFERRED, "Exanthem": SYNONYM}
    assert found.parents == {("OMOP:2", "OMOP:1"), ("OMOP:5", "OMOP:1"), ("OMOP:10", "OMOP:8")}
    assert found.related == {("OMOP:2", "OMOP:8")}
    assert found.types["OMOP:8"] == "Drug|vocabulary:RxNorm Extension"
    assert found.unused["OMOP:7"] == ("retired", "") and found.unused["OMOP:9"] == ("non-standard", "")


def test_a_retired_concept_leads_to_the_standard_one(athena):
    vocabulary = Vocabulary.open(athena / "CONCEPT.csv")
    assert [found.concept_id for found in Annotator(vocabulary).annotate("A zorbic wheeze")] == ["OMOP:2"]
    spellings = ["2", "3", "OMOP:6", "SNOMEDCT:195967001", "SCTID:155574008", "ICD10CM:J459"]
    assert vocabulary.resolve(spellings) == ["OMOP:2"] * 6
    assert vocabulary.resolve(["7", "RxNorm Extension:OMOP8"]) == [None, "OMOP:8"]


def test_filters(read, athena):
    assert set(read(athena, types=["drug"]).names) == {"OMOP:8", "OMOP:10"}
    assert set(read(athena, sabs=["rxnorm"]).names) == {"OMOP:10"}
    with pytest.raises(
        InputError, match="vocabulary ICD10CM; they are from CPT4, RxNorm, RxNorm Extension, SNOMED"
    ):
        read(athena, sabs=["ICD10CM"])


@pytest.mark.parametrize(
    "rows",
    [
        TABLES["CONCEPT.csv"][:4:3] + ["5|Rash|Condition|SNOMED|S|1|"],
        [
            "Id|Code|Name|Class|Concept|Validity|Domain|Vocab",
            "5|1|Rash|Finding|Standard|Valid|Condition|SNOMED",
            "3|2|Wheeze|Finding|Non-standard|Invalid|Condition|SNOMED",
        ],
    ],
)
def test_an_export_is_no_plain_table(read, save, caplog, rows):
    assert set(read(save("terms.csv", exported(rows))).names) == {"OMOP:5"}
    assert "need CONCEPT_RELATIONSHIP.csv" in caplog.text


def test_a_bad_row_is_named_after_sound_blocks(read, save, monkeypatch):
    monkeypatch.setattr("rysann.vocabulary.sources.columns._BLOCK_BYTES", 100)
    rows = [*TABLES["CONCEPT.csv"], "11|Two\nlines|Drug|RxNorm|S|11|", "x|Bad|Drug|RxNorm|S|12|"]
    with pytest.raises(InputError, match="line 14: 'x' is no concept_id"):
        read(save("CONCEPT.csv", exported(rows)))
