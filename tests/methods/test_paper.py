import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastseg
from tests import reference
from tests.invented import ABSTRACT, labelled_corpus

WORDS = [
    "we",
    "rose",
    "p53",
    "Straße",
    "STRASSE",
    "0.5",
    "12",
    "αβ",
    "ΑΒ",
    "x" * 40,
    "of",
    "(",
    "-",
]
FOUR = ("BACKGROUND", "METHODS", "RESULTS", "CONCLUSIONS")


def both_models(abstracts, method, **options):
    names = [f"S{m}" for m in range(abstracts[0][1][-1] + 1)]
    corpus = [{"sentences": s, "labels": [names[m] for m in labels]} for s, labels in abstracts]
    model = fastseg.train(corpus, method=method, labels=names, **options)
    slow = reference.PaperModel(abstracts, method, **options)
    assert list(model.feature_words) == list(slow.features)
    assert model.feature_words == pytest.approx(slow.features, abs=1e-9)
    return model, slow


def assert_same_answer(model, slow, sentences):
    result, expected = model.segment(sentences=sentences), slow.segment(sentences)
    if expected is None:
        assert (result.status, result.sections) == ("too_short", ())
    else:
        assert result.boundaries == expected[0]
        assert [s.confidence for s in result.sentences] == pytest.approx(expected[1], abs=1e-9)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 2**32),
    method=st.sampled_from(["group", "boundary"]),
    c=st.sampled_from([2, 3, 4, 9]),
    n_features=st.sampled_from([1, 3, 8, 600]),
    k=st.sampled_from([1, 4, 500]),  # with 1, most paths have a zero factor
    pair=st.sampled_from(["ordered", "pooled"]),
    length_prior=st.booleans(),
)
def test_agrees_with_the_reference(seed, method, c, **options):
    rng = np.random.default_rng(seed)

    def sentences(count):
        return [" ".join(rng.choice(WORDS, rng.choice([1, 3, 6, 40]))) for _ in range(count)]

    labellings = [np.repeat(range(c), rng.integers(1, 4, c)).tolist() for _ in range(5)]
    abstracts = [(sentences(len(labels)), labels) for labels in labellings]
    model, slow = both_models(abstracts, method, min_count=2, **options)
    for n in (c - 1, c, c + 3):
        query = sentences(n)
        assert_same_answer(model, slow, query)
    emissions, transitions = model.emissions(sentences=query), model.transitions(sentences=query)
    for place, shares in slow.emissions(query).items():
        assert emissions[place].ravel() == pytest.approx(list(shares.values()))
    for i, j in itertools.combinations(range(n + 1), 2):
        assert transitions[i, j] == pytest.approx(slow.transition(i, j, n))


@pytest.mark.parametrize(("method", "training"), [("boundary", 40), ("group", 25)])
def test_agrees_with_the_reference_on_500_real_abstracts(corpus, context, method, training):
    abstracts = []
    for result in context.segment_many(fastseg.read(corpus / "structured-dev.jsonl.gz")):
        kept = [s for s in result.sentences if s.label != "OTHER"]
        labels = [FOUR.index(s.label) if s.label in FOUR else 0 for s in kept]
        texts = [s.text for s in kept]
        again = context.segment(sentences=texts).sentences
        is_plain = [s.text for s in again if not s.heading and s.confidence < 1] == texts
        if is_plain and labels == sorted(labels) and len(set(labels)) == 4 and len(labels) < 15:
            abstracts.append((texts, labels))
    options = {"n_features": 200, "min_count": 5, "k": 10, "pair": "ordered", "length_prior": True}
    model, slow = both_models(abstracts[:training], method, **options)
    assert len(abstracts) >= training + 500
    for sentences, _ in abstracts[training : training + 500]:
        assert_same_answer(model, slow, sentences)


def test_objective_is_background_other_is_cut_and_misfits_are_counted():
    corpus = labelled_corpus(30)
    corpus[0]["labels"][0] = "OBJECTIVE"
    corpus[1]["labels"].insert(1, "OTHER")
    corpus[1]["sentences"].insert(1, "Paid for by a charity.")
    corpus[2]["labels"].reverse()
    corpus[3] = {"sentences": ["Alone."], "labels": ["METHODS"]}
    model = fastseg.train([*corpus, {"text": "No labels."}], method="group", min_count=1)
    assert model.labels == FOUR
    assert model.training == {"abstracts": 28, "left_out": 2, "unlabelled": 1}
    assert "charity" not in model.feature_words


@pytest.mark.parametrize("method", ["boundary", "group"])
def test_own_labels_are_kept_in_their_own_order(method):
    phrases = {"Facts": ["he took {}"], "Issue": ["is {} lawful"], "Holding": ["we allow {}"]}
    model = fastseg.train(labelled_corpus(40, phrases=phrases), method=method, min_count=2, k=5)
    result = model.segment("He took tea. He took jam. Is tea lawful? We allow tea.")
    assert ([s.label for s in result.sections], result.boundaries) == (list(phrases), (0, 2, 3))
    assert model.segment("Holding: He took tea.").sections[0].label == "Holding"


@pytest.mark.parametrize("name", ["boundary", "group"])
def test_free_order_only_where_headings_need_it(models, name):
    model = models[name]
    assert [s.label for s in model.segment(ABSTRACT).sections] == list(FOUR)
    assert model.segment("It is short. It rose.").status == "too_short"
    result = model.segment("CONCLUSIONS: It helps. METHODS AND RESULTS: We gave tea. Pain fell.")
    assert result.status == "ok" and result.sentences[0].label == "CONCLUSIONS"
    assert {s.label for s in result.sentences[1:]} <= {"METHODS", "RESULTS"}
    assert model.segment("SOMETHING PECULIAR: It is short.").status == "ok"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_count": 10**6}, "min_count"),
        ({"k": 0}, "k must"),
        ({"pair": "both"}, "pair"),
        ({"epochs": 3}, "epochs"),
        ({"labels": ["RESULTS", "METHODS"]}, "in that order"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(fastseg.FastsegError, match=cause):
        fastseg.train(labelled_corpus(10), method="boundary", **options)
