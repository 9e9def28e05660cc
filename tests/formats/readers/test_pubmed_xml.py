import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import fastseg
from fastseg import FastsegError
from fastseg.formats.readers.pubmed_xml import documents
from tests.invented import article, deletion, pubmed
from tests.reference import xml_text as text_of

MATH = ' xmlns:mml="http://www.w3.org/1998/Math/MathML"'
FORMULA = "With <mml:math{}><mml:mi>k</mml:mi></mml:math> fixed."


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "file.xml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(fastseg.read(path))

    return read


def at(text, attributes=""):
    return f"<AbstractText{attributes}>{text}</AbstractText>"


def full_parse(content):
    """What one lxml tree and plain paths give, under the same text rules."""
    options = {"remove_comments": True, "remove_pis": True, "no_network": True}
    rows = []
    for record in etree.fromstring(content, etree.XMLParser(**options)):
        if record.tag == "DeleteCitation":
            rows += [(p.text, int(p.get("Version", 1)), True, "", None, None, None) for p in record]
            continue
        citation = record[0]
        main = citation.find("Article") if citation.tag == "MedlineCitation" else citation
        others = [o for o in citation.findall("OtherAbstract") if o.get("Language", "eng") == "eng"]
        texts = []
        for abstract in [*main.findall("Abstract"), *others]:
            lines = []
            for part in abstract.findall("AbstractText"):
                label = " ".join(part.get("Label", "").split()).rstrip(" :")
                label = "" if label.upper() == "UNLABELLED" else label
                lines.append(": ".join(filter(None, [label, text_of(part)])))
            texts.append("\n".join(filter(None, lines)))
        titles = map(text_of, main.findall("ArticleTitle") + main.findall("Book/BookTitle"))
        dois = record.xpath(
            "*/Article/ELocationID[@EIdType='doi' and not(@ValidYN='N')]"
            " | */ArticleIdList/*[@IdType='doi']"
        )
        pmid = citation.find("PMID")
        first = [next(filter(None, found), None) for found in (texts, titles, map(text_of, dois))]
        languages = [text_of(language) for language in main.findall("Language")]
        rows.append(
            (pmid.text, int(pmid.get("Version", 1)), False, first[0] or "", *first[1:], languages)
        )
    return rows


def as_rows(records):
    names = ("title", "doi", "languages")
    return [(r.id, r.version, r.deleted, r.text, *map(r.fields.get, names)) for r in records]


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        ("We grew <i>E.</i> <i>coli</i> in <b>CO<sub>2</sub></b>.", "We grew E. coli in CO2."),
        ("We gave 10<sup>6</sup> cells.", "We gave 10^6 cells."),
        ("<b>10</b><sup><i>−3</i></sup> and 10<sup>-</sup><sup>2.5</sup>", "10^−3 and 10^-2.5"),
        ("Ca<sup>2+</sup>, 5<sup>th</sup>, CO<sub>3</sub><sup>2-</sup>", "Ca2+, 5th, CO32-"),
        ("It spreads.<sup>1,2</sup> We traced it.", "It spreads.1,2 We traced it."),
        (FORMULA.format(MATH), "With k fixed."),
        (
            f"<mml:math{MATH}>\n <mml:msup><mml:mn>10</mml:mn> "
            "<mml:mn>6</mml:mn></mml:msup></mml:math>",
            "10^6",
        ),
        ("\n   One line\r\n     wraps. ", "One line wraps."),
        (
            "a &lt; b<!-- <i> --> &#x3b2; <![CDATA[</AbstractText> & ]]>c",
            "a < b β </AbstractText> & c",
        ),
    ],
)
def test_text_rules(read, inner, text):
    assert read(pubmed(article(1, at(inner))))[0].text == text


@pytest.mark.parametrize("ancestor", ["PubmedArticleSet", "PubmedArticle", "Article", "Abstract"])
def test_a_prefix_declared_on_an_ancestor(read, ancestor):
    content = pubmed(article(1, at(FORMULA.format("")))).replace(
        f"<{ancestor}>", f"<{ancestor}{MATH}>"
    )
    assert read(content)[0].text == "With k fixed."


@pytest.mark.parametrize("category", ["", ' NlmCategory="UNASSIGNED"', ' NlmCategory="NEW"'])
def test_headings_are_kept_and_mapped_by_our_rules(read, context, category):
    parts = at("Why.", ' Label="UNLABELLED"') + at("A ward.", f' Label="SETTING"{category}')
    [record] = read(
        pubmed(article(1, parts + '<AbstractText Label="LEVEL OF EVIDENCE: 4"/>' + at("")))
    )
    assert record.text == "Why.\nSETTING: A ward.\nLEVEL OF EVIDENCE: 4"
    sections = context.segment(record).sections
    assert [(s.heading, s.text) for s in sections] == [
        (None, "Why."),
        ("SETTING", "A ward."),
        ("LEVEL OF EVIDENCE", "4"),
    ]
    assert sections[1].label == "METHODS"


def test_which_records_and_texts(read):
    other = f'<OtherAbstract Language="fre">{at("Non.")}</OtherAbstract>'
    other += f"<OtherAbstract>{at('Other.')}</OtherAbstract>"
    comment = "<CommentsCorrections><PMID>99</PMID></CommentsCorrections>"
    comment = f"<CommentsCorrectionsList>{comment}</CommentsCorrectionsList>"
    book = f"<BookDocument><PMID>3</PMID><Abstract>{at('Book.')}</Abstract></BookDocument>"
    book = f"<PubmedBookArticle>{book}</PubmedBookArticle>"
    content = pubmed(
        article(
            1,
            at("Own.") + "<CopyrightInformation>© Acme</CopyrightInformation>",
            beside=comment + other,
        ),
        article(1, "", version=2, beside=other),
        article(2, ""),
        book,
        deletion(4, 5),
    )
    assert [row[:4] for row in as_rows(read(content))] == [
        ("1", 1, False, "Own."),
        ("1", 2, False, "Other."),
        ("2", 1, False, ""),
        ("3", 1, False, "Book."),
        ("4", 1, True, ""),
        ("5", 1, True, ""),
    ]
    assert [record.id for record in read(article(8))] == ["8"]
    assert read(pubmed()) == read("<PubmedArticleSet/>") == []


def test_metadata(read):
    inside = (
        "<Journal><JournalIssue><PubDate><MedlineDate>Winter 1998-1999</MedlineDate></PubDate>"
        "</JournalIssue></Journal>"
        "<ArticleTitle>On <i>tea</i></ArticleTitle>"
        '<ELocationID EIdType="doi" ValidYN="N">10.1/old</ELocationID>'
        '<ELocationID EIdType="doi">10.1/new</ELocationID>'
        "<Language>eng</Language><Language>fre</Language>"
        "<PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>"
        "<ArticleDate><Year>2001</Year></ArticleDate>"
    )
    expected = {
        "title": "On tea",
        "year": 1998,
        "doi": "10.1/new",
        "languages": ["eng", "fre"],
        "publication_types": ["Review"],
    }
    assert expected.items() <= read(pubmed(article(inside=inside)))[0].fields.items()


def awkward_file(rng):
    decoy = rng.choice(
        ["<Abstract>", "</PubmedArticle>", "<PMID>9</PMID>", "'", '"', "&", "]]", "?"]
    )
    asides = ["", "", "\n  ", f"<!-- {decoy} -->", f"<?note {decoy} ?>"]
    texts = [
        "é",
        "10<sup>6</sup>",
        "&own;",
        "&#60;b&gt;",
        f"<![CDATA[{decoy} ]]>",
        " a > b ",
        "<i/>",
        FORMULA.format(""),
    ]

    def text():
        return "".join(rng.choices(texts + asides, k=rng.randint(0, 4)))

    def tag(name, inner, attributes=""):
        attributes += rng.choice(["", "", " a='>/'", '\n b = "\'&amp;é"', MATH, " "])
        if not inner and rng.random() < 0.5:
            return f"<{name}{attributes}/>"
        return f"<{name}{attributes}>{inner}</{name}{rng.choice(['', ' '])}>{rng.choice(asides)}"

    def abstract(name):
        labels = ["", ' Label="A &amp; B>"', " Label='UNLABELLED'"]
        return tag(
            name,
            "".join(
                tag("AbstractText", text(), rng.choice(labels)) for _ in range(rng.randint(0, 3))
            ),
        )

    def record(number):
        skipped = tag(
            "AbstractX" + "x" * rng.choice([0, 40]),
            tag("PMID", "9") + abstract("Abstract") + text(),
        )
        doi = tag(
            "ELocationID",
            "10.1/x",
            rng.choice([' EIdType="doi"', " EIdType='&#100;oi'", ' EIdType="pii"']),
        )
        main = tag(
            "Article",
            tag("ArticleTitle", text())
            + skipped
            + doi
            + abstract("Abstract")
            + tag("Language", "eng"),
        )
        citation = tag("PMID", str(number)) + skipped + main + abstract("OtherAbstract")
        return tag("PubmedArticle", tag("MedlineCitation", citation))

    encoding = rng.choice(["utf-8", "utf-8", "ISO-8859-1", "utf-16"])
    subset = f'<!ENTITY own "]>é"><!-- {decoy} -->'
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>{rng.choice(asides)}'
    prolog += f"<!DOCTYPE PubmedArticleSet [{subset}]>"
    content = pubmed(
        *map(record, range(rng.randint(1, 4))), deletion(7), prolog=prolog, attributes=MATH
    )
    return content.replace("\n", rng.choice(["\n", "\r\n", " "])).encode(encoding)


@settings(max_examples=300)
@given(seed=st.integers(0, 2**32), read_bytes=st.integers(1, 400))
def test_skimming_never_changes_a_result(read, monkeypatch, seed, read_bytes):
    monkeypatch.setattr(documents, "READ_BYTES", read_bytes)
    monkeypatch.setattr(documents, "HEAD_BYTES", 300 + read_bytes)
    monkeypatch.setattr(documents, "BATCH_BYTES", read_bytes)
    content = awkward_file(random.Random(seed))
    assert as_rows(read(content)) == full_parse(content)


def test_a_chunk_may_end_at_any_byte(read, monkeypatch):
    content = next(c for seed in range(99) if b"utf-8" in (c := awkward_file(random.Random(seed))))
    expected = full_parse(content)
    for edge in range(content.index(b"MathML") + 9, len(content)):
        monkeypatch.setattr(documents, "HEAD_BYTES", edge)
        assert as_rows(read(content)) == expected


def test_no_cut_off_file_is_taken_as_complete(read):
    content = pubmed(article(1, at("é &amp; <!-- x -->")), deletion(2)).encode().rstrip()
    for whole in (content, gzip.compress(content)):
        for size in range(2, len(whole)):
            with pytest.raises(FastsegError, match=r"file\.xml: .*cut off"):
                read(whole[:size])


@pytest.mark.parametrize(
    "damage",
    [
        b"<a></b>",
        b"<a>",
        b"</a>",
        b"<a b></a>",
        b'<a b="<"/>',
        b'<a b="c/>',
        b"a & b",
        b"a < b",
        b"\0",
        b"\xe9 ",
        b"<!x>",
    ],
)
def test_damage_in_a_skipped_part_is_noticed(read, damage):
    content = pubmed(article(beside="<Note>@</Note>"), article(2)).encode().replace(b"@", damage)
    with pytest.raises(FastsegError, match=r"malformed|corrupt"):
        read(content)


def test_other_faults_are_named(read):
    packed = bytearray(gzip.compress(pubmed(article()).encode()))
    packed[-6] ^= 1
    for content, cause in [
        (bytes(packed), "gzip file is corrupt"),
        (pubmed(article()) * 2, "does not end with"),
        ("<html><body/></html>", "not PubMed's"),
        (pubmed("<PubmedArticle/>"), "no PMID"),
        (pubmed(article(version="x")), "Version"),
        (pubmed(prolog='<?xml version="1.0" encoding="klingon"?>'), "klingon"),
    ]:
        with pytest.raises(FastsegError, match=cause):
            read(content)


def test_no_dtd_or_external_entity_is_loaded(read, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "own.dtd").write_text('<!ENTITY e "secret"> and this would not parse')
    with_dtd = f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/own.dtd">'
    assert len(read(pubmed(article(), prolog=with_dtd))) == 1
    external = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e SYSTEM "{tmp_path}/secret">]>'
    for prolog in (with_dtd, external):
        with pytest.raises(FastsegError, match="ntity 'e'"):
            read(pubmed(article(1, at("&e;")), prolog=prolog))


def test_real_exports_equal_a_full_parse(exports):
    paths = sorted(exports.glob("*.xml*"))
    assert len(paths) == 7
    for path in paths:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert as_rows(fastseg.read(path)) == full_parse(content)


def test_the_nlm_file_equals_a_full_parse(nlm_file):
    rows = as_rows(fastseg.read(nlm_file))
    assert (sum(not row[2] for row in rows), sum(row[2] for row in rows)) == (20_788, 20)
    assert rows == full_parse(gzip.decompress(nlm_file.read_bytes()))
