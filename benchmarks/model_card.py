"""The figures on the `context` model's page: python -m benchmarks.model_card

It also draws docs/images/coverage.png.
"""

import gzip
import io
import itertools
from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
from lxml import etree

import fastseg
from benchmarks import data
from benchmarks.measure import print_table
from fastseg import Evaluation, Model, Record
from fastseg.evaluation import outcomes
from fastseg.inputs import in_batches
from fastseg.labels import STANDARD
from fastseg.records import join_parts

SETS = ("nlm2021-test", "biorc800-dev", "structured-dev", "rct20k-dev", "coda19-dev")
SURE = 0.9


def records(name: str) -> list[Record]:
    return list(fastseg.read(data.corpus(name)))


def summary(name: str, scores: Evaluation) -> list[object]:
    shares = scores.sentence_accuracy, scores.abstract_accuracy, scores.strict_sentence_accuracy
    return [
        name,
        f"{scores.abstracts:,}",
        *(f"{100 * s:.1f}" for s in shares),
        f"{scores.calibration_error:.3f}",
    ]


def by_set(model: Model) -> None:
    test = records("nlm2021-test")
    kinds = {r.id: r.fields["publication_types"] or [] for r in fastseg.read(data.NLM_2021)}
    sets = {name: records(name) for name in SETS}
    for kind in ("Review", "Case Reports"):
        sets[f"nlm2021-test: {kind}"] = [record for record in test if kind in kinds[record.id]]
    scores = {name: fastseg.evaluate(model, own) for name, own in sets.items()}
    header = [
        "set",
        "abstracts",
        "sentences right",
        "whole abstracts",
        "sentences, strict",
        "calibration error",
    ]
    print_table("Scores", header, itertools.starmap(summary, scores.items()))
    f1 = ([name, *(f"{scores[name].f1[label]:.2f}" for label in STANDARD)] for name in SETS[:2])
    print_table("F1", ["set", *STANDARD], f1)


def coverage(model: Model) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    rows = []
    for name in SETS[:2]:
        found = outcomes(model, in_batches(records(name)))
        right = found.is_accepted[np.argsort(-found.confidence)]
        counts = np.arange(1, len(right) + 1)
        axes.plot(100 * counts[50:] / len(right), 100 * (right.cumsum() / counts)[50:], label=name)
        is_sure = found.confidence >= SURE
        rows.append([name, f"{is_sure.mean():.1%}", f"{found.is_accepted[is_sure].mean():.1%}"])
    axes.set(xlabel="sentences kept, surest first, %", ylabel="of those, right, %")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(data.ROOT / "docs/images/coverage.png", dpi=110)
    print_table(f"Confidence of at least {SURE}", ["set", "kept", "right"], rows)


def share_right(
    model: Model, given: Iterable[tuple[Record, list[tuple[int, Iterable[str]]]]], **options
) -> float:
    """Each record comes with places in its text, and the labels accepted at each."""
    right = []
    for record, places in given:
        sentences = model.segment(record, **options).sentences
        for place, accepted in places:
            right.append(next((s.label for s in sentences if s.end > place), "") in accepted)
    return 100 * np.mean(right)


def own_splitting(model: Model) -> None:
    rows = []
    for name in SETS[:2]:
        given = []
        for record in records(name):
            sentences = model.segment(record, headings="ignore").sentences
            middles = [(s.start + s.end) // 2 for s in sentences]
            given.append(
                (record, list(zip(middles, (g.accepted for g in record.gold), strict=True)))
            )
        raw = [(Record(record.id, record.text), places) for record, places in given]
        rows.append(
            [name, *(f"{share_right(model, g, headings='ignore'):.2f}" for g in (given, raw))]
        )
    print_table(
        "The label at the middle of each given sentence",
        ["set", "given sentences", "raw text"],
        rows,
    )


def merged_headings(model: Model) -> None:
    given = []
    for abstract in data.in_four_sections(data.corpus("structured-dev")):
        first, _, last = abstract.boundaries
        pieces = (
            abstract.sentences[:first],
            abstract.sentences[first:last],
            abstract.sentences[last:],
        )
        headings = "BACKGROUND", "METHODS AND RESULTS", "CONCLUSIONS"
        text, parts = join_parts(zip(headings, map(" ".join, pieces), strict=True))
        starts = itertools.accumulate(
            (len(s) + 1 for s in pieces[1]), initial=parts[1].heading_end + 2
        )
        given.append(
            (
                Record("", text, parts=parts),
                list(zip(starts, abstract.accepted[first:last], strict=False)),
            )
        )
    rows = ([how, f"{share_right(model, given, headings=how):.1f}"] for how in ("use", "ignore"))
    print_table(
        "Sentences right under a merged METHODS AND RESULTS", ["headings", "structured-dev"], rows
    )


def other_languages(model: Model) -> None:
    texts = {"English, no headings": data.texts(data.corpus("unlabelled"))}
    for _, other in etree.iterparse(
        io.BytesIO(gzip.decompress(data.NLM_2021.read_bytes())), tag="OtherAbstract"
    ):
        if other.get("Language", "eng") != "eng":
            text = " ".join("".join(part.itertext()) for part in other.iter("AbstractText"))
            texts.setdefault(other.get("Language"), []).append(text)
    rows = []
    for language, own in texts.items():
        found = model.segment_many(own, headings="ignore")
        confidence = np.array([s.confidence for r in found for s in r.sentences])
        if len(own) >= 10:
            rows.append(
                [
                    language,
                    len(own),
                    f"{np.median(confidence):.2f}",
                    f"{(confidence >= SURE).mean():.1%}",
                ]
            )
    print_table(
        "Languages", ["language", "abstracts", "median confidence", f"at least {SURE}"], rows
    )


def adapting(model: Model) -> None:
    training, test = records("csabstracts-train"), records("csabstracts-test")
    models = {"bundled": model, "trained from nothing on 559": fastseg.train(training)}
    models |= {f"adapted with {n}": fastseg.train(training[:n], base=model) for n in (200, 559)}
    rows = (
        [name, f"{100 * fastseg.evaluate(own, test).sentence_accuracy:.1f}"]
        for name, own in models.items()
    )
    print_table("csabstracts-test", ["model", "sentences right"], rows)


if __name__ == "__main__":
    bundled = fastseg.load()
    print(bundled)
    for report in (by_set, coverage, own_splitting, merged_headings, other_languages, adapting):
        report(bundled)
