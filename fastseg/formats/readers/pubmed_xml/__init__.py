"""PubMed XML, streamed: skim past what cannot matter, and let lxml read what is left."""

from collections.abc import Iterator
from functools import partial

from fastseg.formats.readers.options import ReadOptions
from fastseg.formats.readers.pubmed_xml.citations import to_batch, wanted_paths
from fastseg.formats.readers.pubmed_xml.documents import skimmed_documents
from fastseg.formats.source import Source
from fastseg.records import RecordBatch
from fastseg.threads import map_in_order


def read(source: Source, options: ReadOptions) -> Iterator[RecordBatch]:
    documents = skimmed_documents(source, wanted_paths(options.authors))
    return filter(len, map_in_order(partial(to_batch, source.name), documents, options.threads))
