"""Invented abstracts and PubMed XML for the tests."""

import random
from html import escape
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "bench_data" / "sample.jsonl"
ABSTRACT = (
    "Sleep loss is common in nurses, but its effects remain poorly understood. "
    "The aim of this study was to test whether naps protect memory. "
    "We randomly assigned 84 nurses to a nap or a break. "
    "Recall was measured with a word list. "
    "Recall was significantly higher after naps (12.1 vs. 9.8, p < 0.001). "
    "There was no difference in reaction time. "
    "These findings suggest that naps may protect memory."
)
ABSTRACT_XML = f"<AbstractText>{escape(ABSTRACT)}</AbstractText>"
PHRASES = {
    "BACKGROUND": ["{} is common", "little is known about {}", "{} remains a burden"],
    "METHODS": ["we measured {} in 40 adults", "{} was assessed by survey", "we sampled {}"],
    "RESULTS": ["{} rose by 12%", "{} was significantly lower", "mean {} was 3.5"],
    "CONCLUSIONS": ["this suggests that {} matters", "{} should be studied", "{} may help"],
}
TOPICS = ["sleep", "diet", "pain", "β-carotene", "mood", "Größe", "fever"]


def labelled_corpus(count, seed=0, phrases=PHRASES):
    """Dicts in the `sentences` shape, with every section once and in order."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        labels = [label for label in phrases for _ in range(rng.randint(1, 2))]
        texts = [rng.choice(phrases[label]).format(rng.choice(TOPICS)) for label in labels]
        sentences = [f"{text[0].upper()}{text[1:]}." for text in texts]
        rows.append({"id": str(number), "sentences": sentences, "labels": labels})
    return rows


def article(
    pmid=1,
    abstract=ABSTRACT_XML,
    *,
    version=1,
    inside="",
    beside="",
    attributes="",
):
    abstract = f"<Abstract>{abstract}</Abstract>" if abstract else ""
    return (
        f'<PubmedArticle{attributes}><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article>{inside}{abstract}</Article>{beside}</MedlineCitation></PubmedArticle>\n"
    )


def deletion(*pmids, version=1):
    listed = "".join(f'<PMID Version="{version}">{pmid}</PMID>' for pmid in pmids)
    return f"<DeleteCitation>{listed}</DeleteCitation>\n"


def pubmed(*records, prolog='<?xml version="1.0"?>\n', attributes=""):
    return f"{prolog}<PubmedArticleSet{attributes}>\n{''.join(records)}</PubmedArticleSet>\n"
