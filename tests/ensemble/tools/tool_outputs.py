"""Each format's own small example, all about one text."""

import json

TEXT = "No rash, but chest pain."
FOUND = [(3, 7, "rash", "C1", True), (13, 23, "chest pain", "C2", False)]


def lines(template, header=""):
    return header + "".join(
        template.format(s=s, e=e, n=e - s, t=t, c=c, neg=int(neg), no=str(neg).lower(), p=-1 if neg else 1)
        for s, e, t, c, neg in FOUND
    )


def metamap_json():
    candidates = [
        {
            "CandidateScore": "-861",
            "CandidateCUI": c,
            "ConceptPIs": [{"StartPos": str(s), "Length": str(e - s)}],
            "Negated": str(int(neg)),
        }
        for s, e, _, c, neg in FOUND
    ]
    phrase = {"Candidates": [{"CandidateCUI": "C9"}], "Mappings": [{"MappingCandidates": candidates}] * 2}
    utterance = {"PMID": "USER", "UttText": TEXT, "UttStartPos": "0", "UttLength": "24", "Phrases": [phrase]}
    return json.dumps({"AllDocuments": [{"Document": {"Utterances": [utterance]}}]})


METAMAP_XML = lines(
    '<?xml version="1.0"?>\n<!DOCTYPE MMOs PUBLIC "-//X" "absent.dtd">\n<MMOs><MMO><Utterances><Utterance>'
    "<PMID>note</PMID><Phrases><Phrase><Mappings><Mapping><MappingCandidates><Candidate>"
    "<CandidateScore>-861</CandidateScore><CandidateCUI>{c}</CandidateCUI><ConceptPIs><ConceptPI>"
    "<StartPos>{s}</StartPos><Length>{n}</Length></ConceptPI></ConceptPIs><Negated>{neg}</Negated>"
    "</Candidate></MappingCandidates></Mapping></Mappings></Phrase></Phrases></Utterance></Utterances>"
    "</MMO></MMOs>\n",
    "/opt/metamap --XMLf < in\n",
)
XMI = (
    '<x:XMI xmlns:x="http://www.omg.org/XMI" xmlns:t="http:///textsem.ecore" xmlns:c="http:///cas.ecore">'
    + lines(
        '<t:SignSymptomMention sofa="1" begin="{s}" end="{e}" polarity="{p}" '
        'ontologyConceptArr="a{s} b{s} c{s} d{s}"/>'
        + "".join(f'<t:UmlsConcept x:id="{k}{{s}}" cui="{{c}}" score="0.0"/>' for k in "abcd")
    )
    + f'<c:Sofa x:id="1" sofaString="{TEXT}"/></x:XMI>'
)
XCAS = (
    f'<CAS><uima.cas.Sofa _id="1" sofaString="{TEXT}"/>'
    + lines(
        '<a.SignSymptomMention _ref_sofa="1" begin="{s}" end="{e}" polarity="{p}" '
        '_ref_ontologyConceptArr="a{s}"/>'
        '<uima.cas.FSArray _id="a{s}"><i>c{s}</i></uima.cas.FSArray><a.UmlsConcept _id="c{s}" cui="{c}"/>'
    )
    + "</CAS>"
)
TABLE_HEADER = (
    " Semantic Group | Semantic Type | Section | Span | Negated | Uncertain | Generic | CUI "
    "| Preferred Text | Document Text \n"
)
CTAKES_TABLE = lines("Finding|Sign|SIMPLE|{s},{e}|{no}|false|false|{c}|Pain, NOS|{t}\n", TABLE_HEADER)
NOBLE_HEADER = "Document\tMatched Term\tCode\tConcept Name\tSemantic Type\tAnnotations\tCertainty\tPolarity\n"


def listed(template):
    return lines(template + ",")[:-1]


QUICKUMLS = listed('[{{"start":{s},"end":{e},"ngram":"{t}","cui":"{c}","similarity":0.8}}]')
MEDCAT = listed(
    '"{s}":{{"cui":"{c}","source_value":"{t}","acc":0.5,"start":{s},"end":{e},'
    '"meta_anns":{{"Negation":{{"value":"{no}"}}}}}}'
)
# reader, content, the score of the first row, whether it tells negation
EXAMPLES = [
    (
        "annotation table",
        lines(
            "note\t{s}\t{e}\t{t}\t{c}\t0.5\t{neg}\n", "doc_id\tstart\tend\ttext\tconcept_id\tscore\tnegated\n"
        ),
        0.5,
        True,
    ),
    (
        "MetaMap MMI",
        lines('USER|MMI|5.18|N|{c}|[sosy]|["A, b-c"-tx-1-"{t}"-noun-{neg}]|TX|{s}/{n}|\n'),
        5.18,
        True,
    ),
    (
        "MetaMap MMI",
        lines('USER|MMI|5.18|N|{c}|[sosy]|["N"-tx-1-"{t}"-noun-{neg}]|TX|{s}:{n}|C1.2\n'),
        5.18,
        True,
    ),
    (
        "MetaMapLite MMI",
        lines('0.tx|MMI|0,46|N|{c}|[a, b]|"N"-text-0-"{t}"--{neg}|text|{s}/{n}||\n'),
        0.46,
        True,
    ),
    ("MetaMapLite MMI", lines('0.tx|MMI|0.46|N|{c}|[a]|"N"-text-0-"{t}"-NN-{neg}|{s}/{n}|A01\n'), 0.46, True),
    ("MetaMap JSON", metamap_json(), 861, True),
    (
        "MetaMap JSON",
        "metamap --JSONn\n" + metamap_json().replace("[", "[\nControl options:\n", 1),
        861,
        True,
    ),
    ("MetaMap XML", METAMAP_XML, 861, True),
    (
        "MetaMapLite JSON",
        "["
        + listed(
            '{{"start":{s},"length":{n},"matchedtext":"{t}","negated":{no},'
            '"evlist":[{{"score":0,"conceptinfo":{{"cui":"{c}"}}}}]}}'
        )
        + "]",
        1,
        True,
    ),
    ("cTAKES XMI", XMI, 1, True),
    ("cTAKES XCAS", XCAS, 1, True),
    (
        "cTAKES REST JSON",
        '{"DrugMention":[],"SignSymptomMention":['
        + listed(
            '{{"begin":{s},"end":{e},"text":"{t}","polarity":{p},"conceptAttributes":[{{"cui":"{c}"}}]}}'
        )
        + "]}",
        1,
        True,
    ),
    ("cTAKES table", CTAKES_TABLE, 1, True),
    ("cTAKES table", CTAKES_TABLE.replace("|", ","), 1, True),
    (
        "NOBLE Coder",
        NOBLE_HEADER + "note.txt\trash\tC1\tN\tT\trash/3\t\tNegative_Polarity\n"
        "note.txt\tchest\npain\tC2\tN\tT\tpain/19, chest/13\t\tPositive_Polarity\n",
        1,
        True,
    ),
    ("Neji", lines("\tT1\t{s:4} {e:4}\t{t}\t{c}\n", f"S1\t   0   24\t{TEXT}\n"), 1, False),
    (
        "Neji JSON",
        '[{"id":0,"terms":[{"ids":"C1","score":0.5,"start":3,"end":7,"text":"rash","terms":'
        '[{"ids":"C2","start":13,"end":23,"text":"chest pain","terms":[]}]}]}]',
        0.5,
        False,
    ),
    (
        "BioPortal JSON",
        json.dumps(
            [
                {"annotatedClass": {"@id": c}, "annotations": [{"from": s + 1, "to": e, "text": t.upper()}]}
                for s, e, t, c, _ in FOUND
            ]
        ),
        1,
        False,
    ),
    ("QuickUMLS", f"[{QUICKUMLS}]", 0.8, False),
    ("QuickUMLS", f'{{"other": [], "note": [{QUICKUMLS}]}}', 0.8, False),
    ("QuickUMLS", f"[{QUICKUMLS}]".replace('"', "'").replace("0.8", "0.8,'semtypes':{'T1'}"), 0.8, False),
    ("MedCAT", f'{{"entities":{{{MEDCAT}}},"tokens":[]}}', 0.5, True),
    ("MedCAT", f'{{"note":{{"entities":{{{MEDCAT}}}}}}}', 0.5, True),
    ("MedCAT", f'{{"result":[{{"text":"{TEXT}","annotations":{{{MEDCAT}}}}}]}}', 0.5, True),
    ("MedCAT", f"{{{MEDCAT}}}".replace('"', "'").replace("0.5", "np.float64(0.5)"), 0.5, True),
    (
        "scispaCy",
        f'{{"text":"{TEXT}","underscore_span":{{"kb_ents":['
        + listed('{{"start":{s},"end":{e},"value":[["{c}",0.9]]}}')
        + "]}}",
        0.9,
        False,
    ),
    (
        "OGER TSV",
        lines("note\tT1\t{s}\t{e}\t{t}\tN\t{c}\t\tS1\tdemo\tCUI-less\n") + "note\t\t0\t2\tNo\t\t\t\tS1\t\t\n",
        1,
        False,
    ),
    (
        "PubTator",
        lines("note\t{s}\t{e}\t{t}\tDisease\t{c}\t0.7\n", "note|t|No rash,\nnote|a|but chest pain.\n")
        + "note\tCID\tC1\tC2\n",
        0.7,
        False,
    ),
    (
        "BioC XML",
        f"<collection><document><id>note</id><passage><offset>0</offset><text>{TEXT}</text>"
        + lines(
            '<annotation><infon key="identifier">{c}</infon><infon key="negated">{no}</infon>'
            '<location offset="{s}" length="{n}"/><text>{t}</text></annotation>'
        )
        + "</passage></document></collection>",
        1,
        True,
    ),
    (
        "BioC JSON",
        f'{{"documents":[{{"id":"note","passages":[{{"offset":0,"text":"{TEXT}","annotations":['
        + listed('{{"infons":{{"cui":"{c}"}},"text":"{t}","locations":[{{"offset":{s},"length":{n}}}]}}')
        + "]}]}]}",
        1,
        False,
    ),
    ("brat", lines("T{s}\tSign {s} {e}\t{t}\nN{s}\tReference T{s} {c}\t{t}\n"), 1, False),
    ("brat", lines("T{s}\tSign {s} {e}\t{t}\n#{s}\tAnnotatorNotes T{s}\tN\tdemo\t{c}\tCUI-less\n"), 1, False),
    (
        "brat",
        lines(
            "T{s}\tMMLite {s} {e}\t{t}\nN1\tReference T{s} ConceptId:{c}\tN\n"
            "N2\tReference T{s} Source:MSH\tMSH\n"
            "N4\tReference T{s} Score:2.5\t2.5\n"
        )
        + "N3\tReference T3 Negated:skin rash\tskin rash\n",
        2.5,
        True,
    ),
]
