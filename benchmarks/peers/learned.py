"""fastText and CRFsuite on words, word pairs, position and the neighbours' words."""

import itertools
import re
from pathlib import Path

import pycrfsuite

from benchmarks.data import Labelled

_TOKEN = re.compile(r"\w+|[^\w\s]")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def _words(sentence: str) -> list[str]:
    return _TOKEN.findall(_NUMBER.sub("0", sentence.lower()))


def _places(i: int, n: int) -> list[str]:
    return [f"@{min(i, 11)}", f"@-{min(n - i, 12)}", f"@%{10 * i // n}"]


class Crf:
    def __init__(self, path: Path) -> None:
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open(str(path))

    @classmethod
    def train(cls, abstracts: list[Labelled], path: Path) -> "Crf":
        trainer = pycrfsuite.Trainer(
            "ap", {"max_iterations": 10, "feature.minfreq": 2}, verbose=False
        )
        for abstract in abstracts:
            trainer.append(cls._features(abstract.sentences), abstract.labels)
        trainer.train(str(path))
        return cls(path)

    def label(self, abstracts: list[list[str]]) -> list[list[str]]:
        return [self._tagger.tag(self._features(sentences)) for sentences in abstracts]

    @staticmethod
    def _features(sentences: list[str]) -> list[list[str]]:
        return [
            [*words, *map(" ".join, itertools.pairwise(["^", *words])), *_places(i, len(sentences))]
            for i, words in enumerate(map(_words, sentences))
        ]


class FastText:
    def __init__(self, abstracts: list[Labelled], folder: Path, *, reach: int) -> None:
        """`reach` is how many words of each neighbouring sentence it sees."""
        import fasttext

        self._reach = reach
        lines = (
            f"__label__{label} {line}\n"
            for abstract in abstracts
            for label, line in zip(abstract.labels, self._lines(abstract.sentences), strict=True)
        )
        (folder / "fasttext.txt").write_text("".join(lines))
        self._model = fasttext.train_supervised(
            str(folder / "fasttext.txt"), dim=32, wordNgrams=2, epoch=5, lr=0.2, thread=2, verbose=0
        )

    def label(self, abstracts: list[list[str]]) -> list[list[str]]:
        found, _ = self._model.predict([line for own in abstracts for line in self._lines(own)])
        labels = (best.removeprefix("__label__") for (best,) in found)
        return [list(itertools.islice(labels, len(own))) for own in abstracts]

    def _lines(self, sentences: list[str]) -> list[str]:
        words = [[], *map(_words, sentences), []]
        return [
            " ".join(
                [
                    *_places(i, len(sentences)),
                    *words[i + 1],
                    " <".join(["", *words[i][: self._reach]]),
                    " >".join(["", *words[i + 2][: self._reach]]),
                ]
            )
            for i in range(len(sentences))
        ]
