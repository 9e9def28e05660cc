"""Every example in the docs runs, in a folder that has the files they name."""

import doctest
import gzip
import json
import re
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.invented import ABSTRACT, SAMPLE, article, deletion, labelled_corpus, pubmed

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture(autouse=True)
def named_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("bench_data", "baseline", "updates"):
        Path(folder).mkdir()
    shutil.copy(SAMPLE, "bench_data")
    Path("export.ris").write_text(f"TY  - JOUR\nAB  - {ABSTRACT}\nER  - \n")
    Path("labelled.jsonl").write_text("\n".join(map(json.dumps, labelled_corpus(100))))
    Path("baseline/pubmed26n0001.xml.gz").write_bytes(gzip.compress(pubmed(article()).encode()))
    Path("updates/pubmed26n0002.xml").write_text(pubmed(article(2), deletion(1)))


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples(page):
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        if "pyspark" not in block:
            exec(compile(block, page, "exec"), namespace)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands(page, cli):
    for line in "".join(blocks(page, "sh")).splitlines():
        name, *arguments = shlex.split(line.removeprefix("uv run "), comments=True)
        if name == "fastseg":
            assert cli(*arguments)[0] == 0, line


@pytest.mark.spark
def test_the_spark_example(monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    [block] = [b for b in blocks(ROOT / "docs/embedding.md", "python") if "pyspark" in b]
    exec(block, {"__name__": "__main__"})


@pytest.mark.parametrize("module", ["knn.index", "decoding.viterbi", "text.splitter"])
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(f"fastseg.{module}"))
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
