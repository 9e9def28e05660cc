"""Accuracy against speed for the paper's models, on structured-dev: python -m benchmarks.curve"""

import itertools
import random
from functools import partial

import numpy as np

import fastseg
from benchmarks import data
from benchmarks.measure import fastest, print_machine, print_table

SIZES = (678, 2000, 5000, 12000)
# Words with a count of at least this many for each 678 abstracts compete; and how many are kept.
VOCABULARIES = ((20, 600), (10, 1200), (5, 2500))
NEIGHBOURS = (30, 50)
WORTHWHILE = 1.0


def main() -> None:
    print_machine()
    pool = list(data.in_four_sections(data.corpus("structured-train")))
    random.Random(0).shuffle(pool)
    dev = data.in_four_sections(data.corpus("structured-dev"))
    texts = [" ".join(abstract.sentences) for abstract in dev[:512]]
    for method in ("boundary", "group"):
        tried = []
        for size, (least, words), k in itertools.product(SIZES, VOCABULARIES, NEIGHBOURS):
            settings = {"n_features": words, "min_count": least * size // 678, "k": k}
            model = fastseg.train(data.as_corpus(pool[:size]), method=method, **settings)
            right = 100 * np.mean(fastseg.evaluate(model, data.as_corpus(dev)).boundary_accuracy)
            speed = len(texts) / fastest({"": partial(model.segment_many, texts)}, 2)[""]
            tried.append((speed, right, size, *settings.values()))
        rows, best = [], 0.0
        for speed, right, *settings in sorted(tried, reverse=True):
            if right >= best + WORTHWHILE:
                best = right
                rows.append([*settings, f"{speed:,.0f}", f"{right:.1f}"])
        header = [
            "abstracts",
            "n_features",
            "min_count",
            "k",
            "abstracts a second",
            "boundaries right",
        ]
        print_table(
            f"`{method}`: each setting that is a point better than the row above", header, rows
        )


if __name__ == "__main__":
    main()
