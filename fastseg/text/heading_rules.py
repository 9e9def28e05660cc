"""What headings mean: a learned table of whole headings, and keywords for all the others."""

import functools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fastseg import labels as standard
from fastseg.arrays import Array
from fastseg.labels import label_bits, with_other
from fastseg.text.keys import word_table

HeadingMap = Mapping[str, Sequence[str]]  # a heading's letters, case-folded, to its labels
BUNDLED_MAP = Path(__file__).parent.parent / "models" / "headings.json"

# Within one piece of a heading, the keyword of highest rank decides: "FUNDING SOURCES" is about
# funding, "SUMMARY OF FINDINGS" about findings. A word in capitals may be a heading unmarked.
_KEYWORDS = (
    (standard.CONCLUSIONS, "summary relevance importance impact message points practice future"),
    (standard.RESULTS, "outcome synthesis"),
    (
        standard.METHODS,
        """DESIGN SETTING PARTICIPANT patient subject material intervention population sample
        animal procedure approach analysis analyses source selection extraction collection
        criteria strategy search exposure case presentation description technique protocol
        eligibility location duration acquisition experiment""",
    ),
    (standard.METHODS, "measure measurement METHOD METHODOLOGY endpoint"),
    (standard.BACKGROUND, "BACKGROUND INTRODUCTION context rationale motivation known"),
    (standard.OBJECTIVE, "OBJECTIVE AIM PURPOSE goal hypothesis hypotheses question"),
    (standard.RESULTS, "RESULT FINDING"),
    (
        standard.CONCLUSIONS,
        """CONCLUSION DISCUSSION INTERPRETATION implication limitation significance lesson
        recommendation perspective outlook inference add""",
    ),
    (
        standard.OTHER,
        """REGISTRATION registry FUNDING identifier keyword abbreviation copyright availability
        acknowledgement acknowledgment disclosure supplementary clinicaltrial prospero""",
    ),
)
_JOINERS = "and"
_FILLERS = """author brief clinical data evidence experimental for general is key level main major
    number of paper primary principal research review reviewer s secondary statistical study
    systematic the this trial what"""
# Words that name no section: what follows them is not limited.
_NEUTRAL = ("abstract", "unlabelled", "unlabeled")

# The bits of an entry in `HeadingTables.words`, under the keyword's rank.
KNOWN, JOINER, CORE, RANK_SHIFT = 1, 2, 4, 8
IN_TABLE = -(1 << 63)  # the sign bit: a heading with none of a model's labels still has an entry


class HeadingTables(NamedTuple):
    """The rules for one model, as kernels read them. Sets of labels are bits."""

    phrases: Array
    words: Array
    keyword_labels: Array


def spelling(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


@functools.cache
def bundled_map() -> HeadingMap:
    return json.loads(BUNDLED_MAP.read_bytes())


@functools.cache
def standard_tables() -> HeadingTables:
    return compile_rules(bundled_map(), standard.STANDARD)


def compile_rules(heading_map: HeadingMap, labels: tuple[str, ...]) -> HeadingTables:
    bits = functools.cache(lambda *names: label_bits(names, with_other(labels)))
    phrases = {name: bits(*names) | IN_TABLE for name, names in heading_map.items()}
    for label in labels:
        phrases.setdefault(spelling(label), bits(label) | IN_TABLE)
    phrases |= dict.fromkeys(_NEUTRAL, IN_TABLE)
    keywords = _keywords()
    words = dict.fromkeys(_with_plurals(_FILLERS), KNOWN) | dict.fromkeys(_JOINERS.split(), JOINER)
    words |= {word: entry for word, (_, entry) in keywords.items()}
    keyword_labels = {word: bits(label) | IN_TABLE for word, (label, _) in keywords.items()}
    return HeadingTables(word_table(phrases), word_table(words), word_table(keyword_labels))


def learn_map(headed: Iterable[tuple[str, str]], *, min_count: int = 2) -> dict[str, list[str]]:
    """Map each heading to its commonest label, given (heading, label) pairs.

    A corpus gives "METHODS AND RESULTS" one label; the map also allows those of its pieces.
    """
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    wording = {}
    for (heading, label), count in Counter(headed).items():
        votes[spelling(heading)][label] += count
        wording[spelling(heading)] = heading
    table = {
        name: [counts.most_common(1)[0][0]]
        for name, counts in sorted(votes.items())
        if name and counts.total() >= min_count
    }
    keywords = _keywords()
    for name, labels in table.items():
        pieces = re.split(r"\band\b|[&/,]", wording[name].casefold())
        for piece in pieces if len(pieces) > 1 else ():
            found = [keywords[word] for word in re.findall(r"\w+", piece) if word in keywords]
            label, entry = max(found, key=lambda keyword: keyword[1], default=("", 0))
            if entry & CORE and label not in labels:
                labels.append(label)
    return table


@functools.cache
def _keywords() -> dict[str, tuple[str, int]]:
    return {
        word.lower(): (label, KNOWN | CORE * word[0].isupper() | rank << RANK_SHIFT)
        for rank, (label, words) in enumerate(_KEYWORDS, 1)
        for word in _with_plurals(words)
    }


def _with_plurals(words: str) -> list[str]:
    return [word + ending for word in words.split() for ending in ("", "s")]
