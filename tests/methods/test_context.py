import numpy as np
import pytest

import fastseg
from fastseg import inputs
from fastseg.methods.context import gradients, network
from fastseg.methods.context.features import Bags, Sentences, Vocabulary
from fastseg.methods.context.learner import Learner
from fastseg.methods.context.places import TERM_SLOTS, find_places
from fastseg.text.tokens import INNER_UPPER, LONG
from tests import reference
from tests.invented import ABSTRACT, SAMPLE, labelled_corpus

LEGAL = {
    "Facts": ["he took {}", "she sold {}"],
    "Issue": ["is {} lawful"],
    "Holding": ["we allow {}"],
}
UNREADABLE = [
    "El dolor de rodilla es frecuente en los adultos mayores. Se estudiaron 40 pacientes durante "
    "un año. La media de edad fue de 71 años. El ejercicio parece reducir el dolor.",
    "Knieschmerzen sind im Alter häufig. Wir untersuchten 40 Patienten in einer Klinik. Die "
    "Schmerzen nahmen um 12 % ab. Bewegung scheint zu helfen.",
    "La douleur du genou est fréquente. Nous avons suivi 40 patients pendant un an. La douleur a "
    "diminué de 12 %. Les exercices semblent utiles.",
    "膝痛在老年人中很常见。我们观察了40名患者。疼痛减轻了。运动可能有帮助。",
    "12 0.5 (3.1) 44% 7.2. 13 0.7 (2.9) 51% 6.8. 19 0.2 (1.1) 38% 9.9. 11 0.9 (4.0) 62% 5.5.",
    "?! ... --",
]


def tokenised(model, text):
    analysis = model.analyse(inputs.single(text, None), "ignore")
    bounds, (keys, forms, _) = analysis.passages.token_offsets, analysis.tokens
    return Sentences(bounds[:-1], bounds[1:], keys[: bounds[-1]].astype(np.int32), forms)


def plain_scores(arrays, pooled, sentences):
    spans = [slice(*span) for span in zip(sentences.starts, sentences.ends, strict=True)]
    terms = [
        sentences.keys[s][sentences.forms[s] & (LONG | INNER_UPPER) > 0] % TERM_SLOTS for s in spans
    ]
    return reference.context_scores(arrays, pooled, sentences.ends - sentences.starts, terms)


def test_the_compiled_scorer_agrees_with_plain_numpy(context):
    arrays = context.stored.arrays
    for record in fastseg.read(SAMPLE):
        text = " ".join(s.text for s in context.segment(record).sentences[:5])
        sentences, pooled = tokenised(context, text), []
        for start, end in zip(sentences.starts, sentences.ends, strict=True):
            rows = reference.context_rows(
                sentences.keys[start:end].tolist(), arrays["fingerprints"]
            )
            pooled.append(
                arrays["table"][rows].sum(axis=0) * arrays["table_scale"] / np.sqrt(len(rows) + 1)
            )
        weights = {name: arrays[name] for name in network.Weights._fields}
        lattice = reference.context_lattice(plain_scores(weights, pooled, sentences), 6)
        (labels, _, _), posteriors = reference.decode(*lattice)
        found = context.segment(text).sentences
        assert [s.label for s in found] == [context.labels[label] for label in labels]
        assert [s.confidence for s in found] == pytest.approx(
            posteriors[range(len(found)), labels], abs=1e-4
        )


def test_gradients_agree_with_finite_differences(context):
    rng, labels, offsets = np.random.default_rng(0), 3, np.array([0, 4])
    sentences = tokenised(context, " ".join(ABSTRACT.split(". ")[i] + "." for i in range(4)))
    learner = Learner(Vocabulary(np.zeros(8, np.uint16), np.zeros(8, np.uint8)), 2, labels, rng)
    learner.weights.places[:] = rng.normal(0, 0.1, learner.weights.places.shape)
    pooled = rng.normal(0, 0.3, (4, network.WIDTH)).astype(np.float32)
    accepted = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1]], bool)

    places = find_places(sentences, offsets)
    scores, activations = network.forward(learner.weights, pooled, places, offsets, keep=True)
    lattice = learner.lattice(scores, offsets)
    d_scores = gradients.marginals(lattice) - gradients.marginals(
        gradients.accepted_only(lattice, accepted)
    )
    d_pooled = gradients.backward(
        learner.weights, activations, places, offsets, d_scores, learner.gradients
    )

    def loss(values):
        sentence, move, _, _ = reference.context_lattice(
            plain_scores(values, values["pooled"], sentences), labels
        )
        every, right = np.ones(labels), accepted[0] * 1.0
        every, right = every * np.exp(sentence[0]), right * np.exp(sentence[0])
        for i in range(1, 4):
            every = every @ np.exp(move[i]) * np.exp(sentence[i])
            right = right @ np.exp(move[i]) * np.exp(sentence[i]) * accepted[i]
        return np.log(every.sum() / right.sum())

    values = {**learner.weights._asdict(), "pooled": pooled}
    for name, gradient in {**learner.gradients._asdict(), "pooled": d_pooled}.items():
        for _ in range(3):
            step = rng.normal(0, 1e-6, gradient.shape)
            up, down = (loss({**values, name: values[name] + sign * step}) for sign in (1, -1))
            assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=2e-3), name


def test_pooling_sums_the_rows_of_either_kind_of_table():
    table = np.random.default_rng(0).integers(-127, 128, (8, network.WIDTH))
    bags = Bags(np.array([0, 0, 600]), np.full(700, 3, np.uint32), np.zeros((2, 2), np.int32))
    for dtype in (np.int8, np.float32):
        pooled = network.pool(table.astype(dtype), bags, np.array([1, 0.5], np.float32))
        assert pooled.tolist() == [[0] * network.WIDTH, (300 * table[3]).tolist()]


def test_sections_may_be_absent_repeated_or_in_any_order(context):
    def labels(*numbers):
        given = [context.segment(ABSTRACT).sentences[number].text for number in numbers]
        return [section.label for section in context.segment(sentences=given).sections]

    assert labels(2) == ["METHODS"]
    assert labels(0, 6) == ["BACKGROUND", "CONCLUSIONS"]
    assert labels(2, 4, 2, 4, 5, 6) == [*["METHODS", "RESULTS"] * 2, "CONCLUSIONS"]


@pytest.mark.parametrize("text", UNREADABLE)
def test_unreadable_text_gets_no_confident_label(context, text):
    assert max(sentence.confidence for sentence in context.segment(text).sentences) < 0.5


def test_a_translation_beside_english_is_doubted_alone(context):
    confidence = [s.confidence for s in context.segment(f"{ABSTRACT} {UNREADABLE[0]}").sentences]
    assert np.median(confidence[:7]) > 0.9 and np.median(confidence[7:]) < 0.5


@pytest.mark.parametrize("teachers", [0, 2])
def test_training_learns_own_labels_and_repeats_from_a_seed(teachers):
    corpus, calls = (
        [*labelled_corpus(200, phrases=LEGAL), {"text": "He took jam. We allow jam."}],
        [],
    )
    options = {"epochs": 12, "teachers": teachers}
    model = fastseg.train(corpus, progress=lambda *call: calls.append(call), **options)
    assert model.labels == tuple(LEGAL) and model.training["held_out"]["sentence_accuracy"] == 1
    assert calls == [(done + 1, len(calls)) for done in range(len(calls))]
    assert model.segment("She sold diet. Is diet lawful? We allow diet.").boundaries == (0, 1, 2)
    assert fastseg.train(corpus, **options).fingerprint == model.fingerprint
    assert fastseg.train(corpus, seed=1, **options).fingerprint != model.fingerprint


def test_any_accepted_label_is_right_in_training():
    corpus = labelled_corpus(200, phrases=LEGAL)
    for row in corpus[20:]:  # mostly the wrong first choice, but the right one is accepted
        row["accepted"] = [[label] for label in row["labels"]]
        row["labels"] = ["Facts"] * len(row["labels"])
    model = fastseg.train(corpus, epochs=20)
    assert (
        fastseg.evaluate(model, labelled_corpus(30, seed=1, phrases=LEGAL)).sentence_accuracy == 1
    )


def test_adapting_keeps_what_the_base_knows(context):
    same = fastseg.train(labelled_corpus(20), base=context, epochs=1)
    assert (
        same.labels == context.labels
        and same.training["adapted_from"]["fingerprint"] == context.fingerprint
    )
    assert same.segment(ABSTRACT).boundaries == context.segment(ABSTRACT).boundaries
    phrases = {
        "Method": ["we measured {}"],
        "Result": ["{} rose by 12%"],
        "Joke": ["knock knock {}"],
    }
    other = fastseg.train(labelled_corpus(60, phrases=phrases), base="context", epochs=1)
    labels = [sentence.label for sentence in other.segment(ABSTRACT).sentences]
    assert other.labels == tuple(phrases) and labels[2:6] == [
        "Method",
        "Method",
        "Result",
        "Result",
    ]
