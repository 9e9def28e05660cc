import json
import random
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.invented import SAMPLE, article, deletion, pubmed

STORED = Path(__file__).parent.parent / "stored"


def put(name, events):
    """Each event is (pmid, version, text), where a text of None is a deletion."""
    Path("in").mkdir(exist_ok=True)
    records = (
        deletion(pmid, version=version)
        if text is None
        else article(pmid, text and f"<AbstractText>{text}</AbstractText>", version=version)
        for pmid, version, text in events
    )
    Path("in", name).write_text(pubmed(*records))


def merged(cli, *options, name="merged.parquet"):
    assert cli("merge", "out", "-o", name, *options)[0] == 0
    if name.endswith(".jsonl"):
        rows = list(map(json.loads, Path(name).read_text().splitlines()))
    else:
        rows = pq.read_table(name).to_pylist()
    found = {}
    for row in rows:
        key = int(row["id"]), row["version"]
        found[key] = (
            None if row["status"] == "deleted" else found.get(key, "") + (row["text"] or "")
        )
    return found


def replay(files):
    """The highest living version of each PMID, by applying the events one by one."""
    alive = {}
    for events in files:
        for pmid, version, text in events:
            alive[pmid, version] = text
    alive = {key: text for key, text in alive.items() if text is not None}
    return {
        (p, v): text for (p, v), text in alive.items() if v == max(w for q, w in alive if q == p)
    }


@pytest.mark.parametrize(
    ("seed", "to", "rows"),
    [
        (0, "parquet", "abstracts"),
        (1, "parquet", "sentences"),
        (2, "jsonl", "sections"),
        (3, "jsonl.gz", "abstracts"),
    ],
)
def test_merge_equals_replaying_the_files(cli, seed, to, rows):
    rng = random.Random(seed)
    files = [
        [
            (
                rng.randint(1, 40),
                rng.choice([1, 1, 2]),
                rng.choice([None, None, "", f"AIM: F{f}.RESULTS: E{e}."]),
            )
            for e in range(30)
        ]
        for f in range(5)
    ]
    for number, events in enumerate(files):
        put(f"pubmed26n{number + 8}.xml", events)  # n10 follows n9
    cli("segment", "in", "-o", "out/", "--to", to, "--rows", rows, "-j1")

    def shown(state):
        bare = {
            key: text.replace("AIM: ", "").replace("RESULTS: ", "") for key, text in state.items()
        }
        return state if rows == "abstracts" else bare

    now = shown(replay(files))
    assert merged(cli) == merged(cli, name="merged.jsonl") == now
    changes = merged(cli, "--since", "pubmed26n10.xml")
    index = {pmid: (version, text) for (pmid, version), text in shown(replay(files[:3])).items()}
    index |= {pmid: (version, text) for (pmid, version), text in changes.items()}
    assert {
        (pmid, version): text for pmid, (version, text) in index.items() if text is not None
    } == now
    assert None in changes.values()
    assert {pmid for pmid, _ in changes} <= {event[0] for events in files[3:] for event in events}
    assert merged(cli, "--since", "in/pubmed26n12.xml.gz") == {}


def test_a_deletion_of_what_the_folder_never_had_is_passed_on(cli):
    put("pubmed26n1.xml", [(1, 1, "A.")])
    put("pubmed26n2.xml", [(2, 1, None)])
    cli("segment", "in", "-o", "out/", "-j1")
    assert merged(cli, "--since", "pubmed26n1") == {(2, 1): None}


def test_what_cannot_be_merged_is_refused(cli):
    def refusal(*options):
        status, _, err = cli("merge", "out", "-o", "merged.parquet", *options)
        assert status and not Path("merged.parquet").exists()
        return err

    assert "not an output folder" in refusal()
    put("pubmed26n1.xml", [(1, 1, "A.")])
    Path("in/pubmed26n2.xml").write_text("<PubmedArticleSet>")
    cli("segment", "in", "-o", "out/", "-j1")
    assert "unfinished" in refusal()
    Path("in/pubmed26n2.xml").unlink()
    cli("segment", "in", SAMPLE, "-o", "out/", "-j1")
    assert "no versions" in refusal()
    assert "no output of such a file" in refusal("--since", "other.xml")
    put("pubmed25n1.xml", [(1, 1, "A.")])
    cli("segment", "in", "-o", "out/", "-j1")
    assert "2025 and 2026" in refusal()


def test_a_folder_of_format_1_still_merges(cli):
    """The first release wrote this folder. Never regenerate it."""
    shutil.copytree(STORED / "folder-1", "out")
    assert merged(cli) == {(1, 1): "Revised.", (3, 1): "Kept."}
