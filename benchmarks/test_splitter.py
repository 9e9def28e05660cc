"""Splitting every abstract of the NLM 2021 file, one call each."""

from functools import partial

import blingfire
import pytest
import sentencex

import fastseg
from benchmarks import data

SPLITTERS = {
    "fastseg": fastseg.split_sentences,
    "sentencex": partial(sentencex.segment, "en"),
    "blingfire": blingfire.text_to_sentences,
}


@pytest.mark.parametrize("name", SPLITTERS)
def test_split(name, measure):
    texts = data.texts(data.NLM_2021)
    assert measure("splitter", lambda: sum(map(len, map(SPLITTERS[name], texts)))) > len(texts)
