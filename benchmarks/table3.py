"""The paper's Table 3 beside ours: python -m benchmarks.table3"""

import random

import numpy as np
from scipy import stats

import fastseg
from benchmarks import data
from benchmarks.measure import print_table
from benchmarks.peers import texttiling

SEEDS, TRAINING = range(5), 678
BOUNDARY = {"method": "boundary", "n_features": 600, "min_count": 20, "k": 50}
GROUP = {"method": "group", "n_features": 600, "min_count": 20, "k": 30}
# Each row's figures in the paper, and our settings.
ROWS = {
    "by position": (None, None),
    "TextTiling": ((24, 20, 30), None),
    "`group`, no length prior": ((40, 30, 39), GROUP | {"length_prior": False}),
    "`boundary`, no length prior": ((40, 30, 39), BOUNDARY | {"length_prior": False}),
    "`group`": ((44, 42, 49), GROUP),
    "`boundary`": ((56, 43, 70), BOUNDARY),
    "`boundary`, pooled": (None, BOUNDARY | {"pair": "pooled"}),
}


def by_position(training: list[data.Labelled], sizes: list[int]) -> list[tuple[int, ...]]:
    """Each boundary's commonest place among the training abstracts of the nearest length."""
    known = np.array([(len(a.labels), *a.boundaries) for a in training])
    guesses = {}
    for n in set(sizes):
        distance = np.abs(known[:, 0] - n)
        guesses[n] = tuple(stats.mode(known[distance == distance.min(), 1:]).mode)
    return [guesses[n] for n in sizes]


def share_right(guesses: list[tuple[int, ...]], test: list[data.Labelled]) -> np.ndarray:
    found = np.array([guess or (0, 0, 0) for guess in guesses])
    return 100 * (found == [abstract.boundaries for abstract in test]).mean(axis=0)


def interval(values: np.ndarray) -> str:
    return f"{values.mean():.1f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.1f}"


def main() -> None:
    abstracts = data.in_four_sections(data.NLM_2021)
    tiled = [texttiling.boundaries(abstract.sentences) for abstract in abstracts]
    scores: dict[str, list[np.ndarray]] = {name: [] for name in ROWS}
    for seed in SEEDS:
        order = random.Random(seed).sample(range(len(abstracts)), len(abstracts))
        training, test = (
            [abstracts[i] for i in part] for part in (order[:TRAINING], order[TRAINING:])
        )
        scores["by position"].append(
            share_right(by_position(training, [len(a.labels) for a in test]), test)
        )
        scores["TextTiling"].append(share_right([tiled[i] for i in order[TRAINING:]], test))
        for name, (_, settings) in ROWS.items():
            if settings:
                model = fastseg.train(data.as_corpus(training), **settings)
                scores[name].append(
                    100 * np.array(fastseg.evaluate(model, data.as_corpus(test)).boundary_accuracy)
                )

    print(f"{data.NLM_2021.name}: {len(abstracts):,} abstracts have the four sections in order.")
    print(f"Seeds {list(SEEDS)} each draw {TRAINING} to train on; the others are the test.")
    print(f"{BOUNDARY}\n{GROUP}")
    print(
        f"TextTiling: w={texttiling.PSEUDOSENTENCE}, k={texttiling.BLOCK}; "
        f"it refused {tiled.count(())}."
    )
    rows = []
    for name, (paper, _) in ROWS.items():
        ours = np.array(scores[name])
        theirs = (" / ".join(map(str, paper)), f"{np.mean(paper):.1f}") if paper else ("", "")
        rows.append([name, *theirs, *map(interval, ours.T), interval(ours.mean(axis=1))])
    header = ["method", "paper", "paper's mean", "boundary 1", "boundary 2", "boundary 3", "mean"]
    print_table(
        "Percent of boundaries exactly right, with 95% intervals over the draws", header, rows
    )


if __name__ == "__main__":
    main()
