"""Every model beside fastText and CRFsuite, trained and timed here: python -m benchmarks.accuracy

It also draws docs/images/accuracy-speed.png.
"""

import tempfile
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import fastseg
from benchmarks import data
from benchmarks.measure import fastest, print_machine, print_table
from benchmarks.peers.learned import Crf, FastText
from fastseg.inputs import single

TRAINING = ("structured-train", "rct20k-train", "coda19-train", *["biorc800-train"] * 3)
_LABEL_PLACES = {
    "CRFsuite": ((-8, -3), "right"),
    "fastText, lean": ((8, -3), "left"),
    "fastseg boundary": ((8, -3), "left"),
}
SETS = ("nlm2021-test", "biorc800-dev")


def resolved(abstract: data.Labelled) -> data.Labelled:
    """The peers learn one label a sentence, so a closing "result or conclusion" is the latter."""
    last_fifth = 0.8 * len(abstract.labels) - 1
    labels = [
        "CONCLUSIONS"
        if i > last_fifth and label == "RESULTS" and "CONCLUSIONS" in accepted
        else label
        for i, (label, accepted) in enumerate(zip(abstract.labels, abstract.accepted, strict=True))
    ]
    return abstract._replace(labels=labels)


def peer_scores(peer: Crf | FastText, abstracts: list[data.Labelled]) -> list[float]:
    """The peers are given the boilerplate rule too: what it sets aside they need not label."""
    rule = fastseg.load("group")
    found, scores = peer.label([abstract.sentences for abstract in abstracts]), []
    for abstract, labels in zip(abstracts, found, strict=True):
        is_aside = (
            rule.analyse(single(None, abstract.sentences), "ignore").sentences.fields[
                : len(labels), 0
            ]
            >= 0
        )
        labels[:] = np.where(is_aside, "OTHER", labels).tolist()
    for truth in (
        [a.accepted for a in abstracts],
        [[[label] for label in a.labels] for a in abstracts],
    ):
        right = [list(map(list.__contains__, *pair)) for pair in zip(truth, found, strict=True)]
        scores += [np.concatenate(right).mean(), np.mean(list(map(all, right)))]
    return scores


def own_scores(model: fastseg.Model, path: Path) -> list[float]:
    s = fastseg.evaluate(model, path)
    return [
        s.sentence_accuracy,
        s.abstract_accuracy,
        s.strict_sentence_accuracy,
        s.strict_abstract_accuracy,
    ]


def draw(points: dict[str, tuple[float, float]]) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for name, (speed, right) in points.items():
        is_ours = name.startswith("fastseg")
        axes.scatter(speed, right, s=60, color="#0072b2" if is_ours else "#777777")
        shift, side = _LABEL_PLACES.get(name, ((0, 8), "center"))
        axes.annotate(name, (speed, right), shift, textcoords="offset points", ha=side)
    axes.set(
        xscale="log",
        xlim=(1e3, 2e5),
        xlabel="abstracts a second, one core",
        ylabel="sentences right, % (nlm2021-test)",
    )
    axes.margins(y=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(data.ROOT / "docs/images/accuracy-speed.png", dpi=110)


def main() -> None:
    print_machine()
    training = [resolved(a) for name in TRAINING for a in data.labelled(data.corpus(name))]
    models = {f"fastseg {name}": fastseg.load(name) for name in ("context", "boundary", "group")}
    with tempfile.TemporaryDirectory() as folder:
        peers = {
            "fastText": FastText(training, Path(folder), reach=1000),
            "fastText, lean": FastText(training, Path(folder), reach=8),
            "CRFsuite": Crf.train(training, Path(folder, "crf")),
        }
        # Ours start from raw text; the peers are handed sentences.
        texts = data.texts(data.corpus("unlabelled"))
        split = [[text[a:b] for a, b in fastseg.split_sentences(text)] for text in texts]
        calls = {name: partial(model.segment_many, texts) for name, model in models.items()}
        seconds = fastest(
            calls | {name: partial(peer.label, split) for name, peer in peers.items()}
        )
        scores = {name: [own_scores(m, data.corpus(s)) for s in SETS] for name, m in models.items()}
        for name, peer in peers.items():
            scores[name] = [peer_scores(peer, data.labelled(data.corpus(s))) for s in SETS]
    best_peer = min(seconds[name] for name in peers)
    rows = [
        [
            name,
            *(
                "{:.1f} / {:.1f} ({:.1f} / {:.1f})".format(*100 * np.array(own))
                for own in scores[name]
            ),
            f"{len(texts) / seconds[name]:,.0f}",
            f"{best_peer / seconds[name]:.1f}",
        ]
        for name in scores
    ]
    header = ["system", *SETS, "abstracts a second", "times the fastest peer"]
    print_table("Percent of sentences / whole abstracts right (strict in brackets)", header, rows)
    draw({name: (len(texts) / seconds[name], 100 * scores[name][0][0]) for name in scores})


if __name__ == "__main__":
    main()
