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
VOCABULARIES = ((20, 600), (10, 1200), (40, 400), (5, 2500))
NEIGHBOURS = (30, 50, 100)


def main() -> None:
    print_machine()
    pool = list(data.in_four_sections(data.corpus("structured-train")))
    random.Random(0).shuffle(pool)
    dev = data.in_four_sections(data.corpus("structured-dev"))
    texts = [" ".join(abstract.sentences) for abstract in dev]
    for method in ("boundary", "group"):
        rows = []
        for size in SIZES:
            tried = []
            for (least, words), k in itertools.product(VOCABULARIES, NEIGHBOURS):
                settings = {"n_features": words, "min_count": least * size // 678, "k": k}
                model = fastseg.train(data.as_corpus(pool[:size]), method=method, **settings)
                right = np.mean(fastseg.evaluate(model, data.as_corpus(dev)).boundary_accuracy)
                seconds = fastest({"": partial(model.segment_many, texts)}, 1)[""]
                tried.append((right, size, *settings.values(), f"{len(texts) / seconds:,.0f}"))
            rows += [(*row, f"{100 * right:.1f}") for right, *row in sorted(tried)[:-3:-1]]
        header = [
            "abstracts",
            "n_features",
            "min_count",
            "k",
            "abstracts a second",
            "boundaries right",
        ]
        print_table(f"`{method}`: the two most accurate settings at each size", header, rows)


if __name__ == "__main__":
    main()
