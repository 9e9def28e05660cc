from html import escape

import pytest

import fastseg
from tests.invented import ABSTRACT, article, pubmed

GIVEN = ["BACKGROUND", "OBJECTIVE", "METHODS", "METHODS", "RESULTS", "RESULTS", "CONCLUSIONS"]


@pytest.fixture
def sentences(context):
    result = context.segment(ABSTRACT)
    assert [s.label for s in result.sentences] == GIVEN
    return [s.text for s in result.sentences]


def test_every_measure_by_hand(context, sentences):
    late = [*GIVEN[:4], "METHODS", *GIVEN[5:]]
    either = [[label, "RESULTS"] for label in late]
    corpus = [
        {"sentences": sentences, "labels": GIVEN},
        {"sentences": sentences, "labels": late},
        {"sentences": sentences, "labels": late, "accepted": either},
        {"text": "No labels here."},
    ]
    scores = fastseg.evaluate(context, corpus)
    assert (scores.abstracts, scores.sentences, scores.skipped) == (3, 21, 1)
    assert (scores.sentence_accuracy, scores.strict_sentence_accuracy) == (20 / 21, 19 / 21)
    assert (scores.abstract_accuracy, scores.strict_abstract_accuracy) == (2 / 3, 1 / 3)
    assert (scores.boundary_accuracy, scores.boundary_abstracts) == ([1, 1 / 3, 1], 3)
    assert scores.confusion["METHODS"] == dict.fromkeys(GIVEN, 0) | {"METHODS": 6, "RESULTS": 1}
    assert scores.f1 == dict.fromkeys(GIVEN, 1) | {"METHODS": 12 / 13, "RESULTS": 10 / 11}
    confidence = [s.confidence for s in context.segment(ABSTRACT).sentences]
    perfect = fastseg.evaluate(context, corpus[:1])
    assert perfect.calibration_error == pytest.approx(1 - sum(confidence) / 7)


def test_labels_come_from_headings_that_the_model_does_not_see(context, sentences, tmp_path):
    parts = {"AIM": sentences[:2], "RESULTS": sentences[2:4], "FINDINGS": sentences[4:6]}
    parts["CONCLUSION"] = [sentences[6], "© 2020 Acme."]
    inner = "".join(
        f'<AbstractText Label="{h}">{escape(" ".join(s))}</AbstractText>' for h, s in parts.items()
    )
    (tmp_path / "a.xml").write_text(pubmed(article(1, inner), article(2)))
    scores = fastseg.evaluate(context, tmp_path / "a.xml")
    # A lone AIM accepts BACKGROUND too; the two sentences of methods are "wrong".
    assert (scores.sentence_accuracy, scores.strict_sentence_accuracy, scores.skipped) == (
        6 / 8,
        5 / 8,
        1,
    )
    assert scores == fastseg.evaluate(context, fastseg.read(tmp_path / "a.xml"))


def test_a_paper_model_counts_objective_as_background_and_no_answer_as_wrong(models):
    four = {"sentences": ["Why.", "How.", "What.", "So."], "labels": GIVEN[1::2] + GIVEN[-1:]}
    scores = fastseg.evaluate(
        models["group"], [four, {"sentences": ["One."], "labels": ["METHODS"]}]
    )
    assert (scores.sentence_accuracy, scores.confusion["METHODS"]["(none)"]) == (4 / 5, 1)


def test_a_corpus_without_labels_is_an_error(context):
    with pytest.raises(fastseg.FastsegError, match="no abstract has labels"):
        fastseg.evaluate(context, [{"text": ABSTRACT}])


@pytest.mark.parametrize(
    ("name", "sentence", "whole", "error"),
    [("nlm2021-test", 0.955, 0.70, 0.03), ("biorc800-dev", 0.915, 0.45, 0.05)],
)
def test_the_bundled_model_is_accurate_and_calibrated(
    context, corpus, name, sentence, whole, error
):
    scores = fastseg.evaluate(context, corpus / f"{name}.jsonl.gz")
    assert scores.sentence_accuracy >= sentence and scores.abstract_accuracy >= whole
    assert scores.calibration_error <= error
