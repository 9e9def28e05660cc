import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fastseg import split_sentences
from fastseg.records import RecordBatch
from fastseg.strings import Strings
from fastseg.text.analysis import Rules, analyse
from fastseg.text.heading_rules import standard_tables
from fastseg.text.keys import keys_of

PIECES = [
    *".?!:()[]-\n \t\0©·。😀éİß\u00a0\u2009\ud800",
    "Results",
    "METHODS",
    "The",
    "vs",
    "e",
    "1",
    "A",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=60).map("".join)


def keys(text):
    analysis = analyse(
        RecordBatch(Strings.from_list([text]), ["0"]), standard_tables(), Rules(5, 99, False)
    )
    return analysis.tokens.keys[: analysis.passages.token_offsets[-1]].tolist()


@pytest.mark.parametrize(
    "marked",
    [
        "We grew E. coli in CO2.",
        "It spreads.1,2| We traced it.",
        "It spreads.[3]| We traced it.",
        "It binds cyclin A.| Levels were 3 +/- 1 mM.",
        "Doses fell.| mRNA rose.| p53 did not.| β-catenin did.",
        "Pain fell vs. placebo (Fig. 2; Li et al. 2004), i.e. by 0.5 mm.",
        "Shown (Li, 1999(Wu, , 2004).| Done.",
        "Few stop gambling.|Cross-sectional data were used.",
        "We used Node.js and ClinicalTrials.gov and ClinicalTrials.Gov for p.Arg12Cys.",
        "Results of earlier trials differ: some found harm.",
        "It rose.| (ABSTRACT TRUNCATED AT 250 WORDS)",
        "It rose in|(ABSTRACT TRUNCATED AT 250 WORDS)| More text.",
        "Copyright © 2020 Acme Ltd.| Pain fell.",
        "It rose| © 2020 Acme Ltd.| All rights reserved.",
        "It was made in the U.S. Army.| It is in the U.S.| The rest is not.",
        "As shown by J. Smith and John F. Smith in St. Louis.",
        "We waited 24 h.| Cells died.",
        "Is it safe?| Yes!| It was called “safe.”| We agree.",
        "Aims were: 1. To count; 2. To weigh.",
        "It fell (p < 0. 05).| 12 did not.",
        "One line\nwraps here.| Title\n|\nA new paragraph",
        "Pain fell ( p < 0.05 ) .| it rose later .",
        "我们看。|它好。",
    ],
)
def test_splits_at_the_bars(marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in split_sentences(text)] == [s.strip() for s in marked.split("|")]


@settings(max_examples=500)
@given(TEXTS)
@example("😀é Results: ß. İ")
def test_offsets_are_exact_and_only_headings_are_left_out(context, text):
    result, end = context.segment(text), 0
    assert result.text == text
    for sentence in result.sentences:
        assert end <= sentence.start < sentence.end
        assert text[sentence.start : sentence.end] == sentence.text == sentence.text.strip()
        skipped = text[end : sentence.start]
        assert "Results" in skipped or "METHOD" in skipped or not any(map(str.isalnum, skipped))
        end = sentence.end
    assert not any(map(str.isalnum, text[end:]))
    assert [(s.start, s.end) for s in result.sentences] == split_sentences(text)
    flat = context.segment_many([text]).to_arrow(rows="sentences")["text"].drop_null().to_pylist()
    assert [len(piece) for piece in flat] == [s.end - s.start for s in result.sentences]


@pytest.mark.parametrize(
    "unit",
    [".", "(", "(a. ", "A", "A ", "A:", " ", "\n", "1.", "é", "Results ", "© ", "AIM: ", "a.B"],
)
def test_megabytes_of_one_thing_finish(unit):
    text = unit * 2_000_000  # anything quadratic would run for hours
    assert all(0 <= start < end <= len(text) for start, end in split_sentences(text))


def test_tokens_ignore_spacing_case_and_the_value_of_numbers():
    assert keys("Pain fell ( p < 0.05 ) .") == keys("Pain fell (p<0.05).")
    assert keys("PAIN fell (P≤1,200.5).") == keys("Pain fell (p<0·05).")
    assert keys("Größe ﬁne ΑΒ") == keys_of(["grösse", "fine", "αβ"]).tolist()


@pytest.mark.parametrize("size", [1, 7, 8, 9, 16, 17, 31, 32, 33, 64, 200])
def test_words_of_any_length_have_one_key(size):
    word = ("abcdefghijk" * 20)[:size]
    assert keys(f"x {word} {word[:-1]}z") == keys_of(["x", word, word[:-1] + "z"]).tolist()
