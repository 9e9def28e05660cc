import pytest

import fastseg
from fastseg import Record
from fastseg.labels import STANDARD
from fastseg.records import RecordBatch, join_parts
from fastseg.text.heading_rules import learn_map
from tests.invented import ABSTRACT, labelled_corpus


def headed(*pairs):
    text, parts = join_parts(pairs)
    return Record("1", text, parts=parts)


def outline(result):
    return [(s.heading, s.text) for s in result.sections if s.heading]


def allowed_by(context, headings):
    records = [headed((heading, "It is so.")) for heading in headings]
    analysis = context.analyse(RecordBatch.from_records(records), "use")
    found = analysis.sentences.limits[analysis.offsets[:-1]].tolist()
    return [{label for i, label in enumerate(STANDARD) if bits >> i & 1} for bits in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We enrolled 40.METHODS:Blood was drawn.", [("METHODS", "Blood was drawn.")]),
        (
            "We asked why. Methods The sample was small.ResultsHalf agreed.",
            [("Methods", "The sample was small."), ("Results", "Half agreed.")],
        ),
        ("Results. Half agreed.", [("Results", "Half agreed.")]),
        ("Results\nHalf agreed.", [("Results", "Half agreed.")]),
        ("Results - Half agreed.", [("Results", "Half agreed.")]),
        ("Results: -5 was least.", [("Results", "-5 was least.")]),
        ("[Results] Half agreed.", [("Results", "Half agreed.")]),
        ("RESULTS : Half agreed .", [("RESULTS", "Half agreed .")]),
        ("We saw élan RESULTS: Half agreed.", [("RESULTS", "Half agreed.")]),
        ("Main outcome measure(s): Pain.", [("Main outcome measure(s)", "Pain.")]),
        (
            "DESIGN: Case report. SETTING: A ward.",
            [("DESIGN", "Case report."), ("SETTING", "A ward.")],
        ),
        ("Results of earlier trials differ: some found harm.", []),
        ("Objective Structured Clinical Examinations are common.", []),
        ("Background EEG was slow. Method A was used. Method B was not.", []),
        ("COVID-19: a review. HIV: another.", []),
        ("It was listed (PROSPERO: CRD42), and we then read it.", []),
        ("It is common. [Review].", []),
        ("Results-based financing is common.", []),
        ("Patients were seen. Results were good.", []),
    ],
)
def test_headings_in_running_text(context, text, expected):
    assert outline(context.segment(text)) == expected


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("SETTING", {"METHODS"}),
        ("METHODS AND RESULTS", {"METHODS", "RESULTS"}),
        ("Results/Conclusions", {"RESULTS", "CONCLUSIONS"}),
        ("BACKGROUND AND AIMS", {"BACKGROUND", "OBJECTIVE"}),
        ("Patients and methods", {"METHODS"}),
        ("IMPLICATIONS FOR ZOO KEEPERS", {"CONCLUSIONS"}),
        ("FUNDING SOURCES", {"OTHER"}),
        ("ZEBRAS", set()),
    ],
)
def test_what_a_heading_allows(context, heading, labels):
    assert allowed_by(context, [heading]) == [labels]


def test_the_rules_mostly_agree_with_the_list_of_nlm(context, corpus):
    lines = (corpus / "nlm-heading-categories.txt").read_text().splitlines()
    listed = [line.split("|")[:2] for line in lines]
    found = allowed_by(context, [heading for heading, _ in listed])
    known = [
        label in ours for (_, label), ours in zip(listed, found, strict=True) if ours - {"OTHER"}
    ]
    assert len(known) > 0.8 * len(listed) and sum(known) > 0.9 * len(known)


def test_headings_win_and_start_sections(model):
    record = headed(
        ("CONCLUSIONS", "Pain is common."),
        ("DESIGN", "It may help."),
        ("SETTING", "A ward. Results: Pain fell."),
        ("FUNDING", "We measured nothing."),
    )
    assert [(s.label, s.heading, s.text, s.confidence) for s in model.segment(record).sections] == [
        ("CONCLUSIONS", "CONCLUSIONS", "Pain is common.", 1),
        ("METHODS", "DESIGN", "It may help.", 1),
        ("METHODS", "SETTING", "A ward.", 1),
        ("RESULTS", "Results", "Pain fell.", 1),
        ("OTHER", "FUNDING", "We measured nothing.", 1),
    ]


@pytest.mark.parametrize("heading", ["METHODS AND RESULTS", "BACKGROUND AND METHODS"])
def test_a_heading_that_a_model_only_half_knows_sets_no_limit(heading):
    phrases = {"Method": ["we measured {}"], "Upshot": ["{} rose by 12%"]}
    model = fastseg.train(labelled_corpus(30, phrases=phrases), method="group", min_count=2)
    assert model.segment(f"{heading}: We measured pain. Pain rose by 12%.").boundaries == (0, 1)


def test_summary_heads_conclusions_only_after_other_text(context):
    assert len(context.segment(f"SUMMARY: {ABSTRACT}").sections) == 5
    assert context.segment("We gave tea. SUMMARY: We gave tea.").sections[1].label == "CONCLUSIONS"


def test_a_compound_heading_is_split_by_the_model(context):
    body = "We randomly assigned 84 nurses. Recall was significantly higher (p < 0.001)."
    record = headed(
        ("AIM", "To test naps."), ("METHODS AND RESULTS", body), ("CONCLUSION", "Naps help.")
    )
    middle = context.segment(record).sections[1:3]
    assert [(s.label, s.heading) for s in middle] == [
        ("METHODS", "METHODS AND RESULTS"),
        ("RESULTS", "METHODS AND RESULTS"),
    ]


def test_a_heading_ends_with_its_part_and_no_section_is_empty(model):
    record = headed(
        (None, "Pain is common."),
        ("METHODS", "We gave tea."),
        (None, "It fell."),
        ("LEVEL OF EVIDENCE: 4", ""),
        ("RESULTS", ""),
    )
    sentences = model.segment(record).sentences
    assert [(s.heading, s.text) for s in sentences[:3]] == [
        (None, "Pain is common."),
        ("METHODS", "We gave tea."),
        (None, "It fell."),
    ]
    assert [s.text for s in sentences[3:]] == ["4", "RESULTS"]


def test_ignored_headings_are_not_seen(model):
    plain = model.segment(ABSTRACT)
    texts = [s.text for s in plain.sentences]
    given = [f"RESULTS: {texts[0]}", *texts[1:-1], f"Background {texts[-1]}"]
    for result in (
        model.segment(" ".join(given), headings="ignore"),
        model.segment(sentences=given, headings="ignore"),
    ):
        assert [(s.label, s.text, s.confidence, s.heading) for s in result.sentences] == [
            (s.label, s.text, s.confidence, None) for s in plain.sentences
        ]


@pytest.mark.parametrize(
    "notice",
    [
        "(ABSTRACT TRUNCATED AT 250 WORDS)",
        "© 2020 Acme Ltd. All rights reserved.",
        "Copyright (c) 2020 Acme Ltd.",
        "(copyright) 2020 Acme Ltd.",
        "(PsycInfo Database Record (c) 2021 APA, all rights reserved).",
        "[This corrects the article DOI: 10.1000/xyz.]",
        "This trial is registered with ClinicalTrials.gov, number NCT01234567.",
        "ISRCTN12345678.",
    ],
)
@pytest.mark.parametrize("before", ["", "CONCLUSIONS: "])
def test_boilerplate_is_other_wherever_it_stands(model, before, notice):
    plain = [(s.label, s.text) for s in model.segment(before + ABSTRACT).sentences]
    for text in (
        f"{ABSTRACT} {notice}",
        ABSTRACT.replace("Recall was m", f"{notice} Recall was m"),
    ):
        result = model.segment(before + text)
        assert [s.text for s in result.sections if s.label == "OTHER"] == [notice]
        assert [(s.label, s.text) for s in result.sentences if s.label != "OTHER"] == plain


@pytest.mark.parametrize(
    "sentence",
    [
        "Copyright law limits text mining.",
        "In this trial (NCT01234567) we gave tea to adults who were in pain.",
        "We searched trials registered at ClinicalTrials.gov.",
        "Registered nurses were asked.",
    ],
)
def test_a_mention_is_no_boilerplate(context, sentence):
    assert [s.label for s in context.segment(f"METHODS: {sentence}").sections] == ["METHODS"]


def test_the_table_is_learned_by_majority():
    pairs = (
        [("Facts", "A")] * 2
        + [("FACTS", "B"), ("Once", "A")]
        + [("Methods & results", "RESULTS")] * 2
    )
    assert learn_map(pairs) == {"facts": ["A"], "methodsresults": ["RESULTS", "METHODS"]}
