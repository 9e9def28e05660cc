"""NLTK's TextTiling, made to cut an abstract into four."""

import re

import numpy as np
from nltk.tokenize.texttiling import TextTilingTokenizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

# Its defaults (20 and 10) suit articles: an abstract has too few tokens for them.
PSEUDOSENTENCE, BLOCK = 10, 3
_TILER = TextTilingTokenizer(PSEUDOSENTENCE, BLOCK, stopwords=ENGLISH_STOP_WORDS, demo_mode=True)


def boundaries(sentences: list[str]) -> tuple[int, ...]:
    """The three sentence gaps nearest to the deepest valleys; none if NLTK refuses the text."""
    try:
        _, _, depths, _ = _TILER.tokenize("\n\n".join(sentences))
    except ValueError:
        return ()
    sizes = [len(re.findall(r"\w+", re.sub(r"[^a-z\-' ]", "", s.lower()))) for s in sentences]
    gaps, deepest = np.cumsum(sizes)[:-1], np.zeros(len(sentences) - 1)
    for number, depth in enumerate(depths, 1):
        nearest = np.abs(gaps - number * PSEUDOSENTENCE).argmin()
        deepest[nearest] = max(deepest[nearest], depth)
    return tuple(sorted(np.argsort(-deepest, kind="stable")[:3] + 1))
