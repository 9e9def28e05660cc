"""The paper's two models: neighbours' votes as emissions, the length prior, a fixed order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastseg.arrays import Array, bits_to_mask, offsets_of, runs
from fastseg.decoding.decoder import NO_PATH, decode
from fastseg.decoding.lattice import Lattice, in_lanes, linear_lattice, padded, span_count
from fastseg.jit import kernel
from fastseg.knn.index import check_rows
from fastseg.knn.layout import SparseRows, lay_out
from fastseg.knn.search import Neighbours, search
from fastseg.methods.paper.features import Vectoriser
from fastseg.methods.paper.lengths import LENGTHS, length_probabilities, scaled_lengths
from fastseg.methods.scorer import Labelling
from fastseg.storage import Stored, require
from fastseg.text.analysis import Analysis

PAIR_READINGS = ("ordered", "pooled")
_SPANS_AT_ONCE = 1 << 15  # bounds memory, since spans are quadratic in sentences
_NEIGHBOURS_AT_ONCE = 1 << 17


class Spans(NamedTuple):
    """Every stretch of sentences of every abstract, in the decoder's order."""

    starts: Array
    ends: Array
    lengths: Array  # scaled to tenths


def all_spans(offsets: Array) -> Spans:
    sizes = np.diff(offsets)
    sentences = np.arange(offsets[-1])
    ahead = np.repeat(offsets[1:], sizes) - sentences
    starts, ends = np.repeat(sentences, ahead), runs(sentences + 1, ahead)
    origins, size = np.repeat([offsets[:-1], sizes], span_count(sizes), axis=1)
    return Spans(starts, ends, scaled_lengths(starts - origins, ends - origins, size))


def inner_gaps(offsets: Array) -> Array:
    """Each sentence that follows another in its abstract."""
    return runs(offsets[:-1] + 1, np.maximum(np.diff(offsets) - 1, 0))


def pair_stretches(found_offsets: Array, gaps: Array, pair: str) -> tuple[Array, Array, Array]:
    """The feature words of the two sentences around each gap, as `Vectoriser.vectors` takes."""
    ends = found_offsets[gaps + 1]
    return found_offsets[gaps - 1], found_offsets[gaps] if pair == "ordered" else ends, ends


class PaperScorer:
    max_sentences = 200

    def __init__(self, stored: Stored) -> None:
        self.by_group = stored.value("method", str) == "group"
        self.sections = len(stored.names("labels"))
        self.words = stored.names("words")
        self.entropies = stored.array("entropies", np.float64, len(self.words))
        self._vectoriser = Vectoriser(self.words)
        self._pair = "pooled" if self.by_group else stored.value("settings.pair", str)
        require(self._pair in PAIR_READINGS, "the pair reading is unknown")

        self._class_count = self.sections if self.by_group else self.sections**2
        self._classes = stored.array("classes", np.int16, None)
        in_range = (self._classes >= 0) & (self._classes < self._class_count)
        require(bool(in_range.all()), "a training row has an unknown class")
        matrix = SparseRows(
            stored.array("offsets", np.int64, len(self._classes) + 1),
            stored.array("columns", np.int32, None),
            stored.array("weights", np.uint8, None).astype(np.int32),
        )
        width = len(self.words) * (2 if self._pair == "ordered" else 1)
        check_rows(matrix, width)
        self._layout = lay_out(matrix, width)
        self._k = min(stored.value("settings.k", int), len(self._classes))
        require(self._k > 0, "k must be at least 1")

        counts = stored.array("length_counts", np.int64, LENGTHS)
        require(bool(((counts >= 0) & (counts < 1 << 50)).all()), "a length count is impossible")
        self._has_prior = stored.value("settings.length_prior", bool)
        self.priors = length_probabilities(counts) if self._has_prior else np.ones(LENGTHS)

    def label(self, analysis: Analysis) -> Labelling:
        offsets, _, limits, token_offsets = analysis.passages
        out = Labelling(np.empty(len(limits), np.int32), np.empty((len(limits), self.sections)))
        for first, last in _portions(offsets):
            start, end = offsets[first], offsets[last]
            own = offsets[first : last + 1] - start
            spans = all_spans(own)
            keys, bounds = analysis.tokens.keys, token_offsets[start : end + 1]
            emissions = self.emissions(keys, bounds, own, spans)
            free = self._lattice(own, limits[start:end], spans, emissions)
            paths = decode(self._in_fixed_order(free))
            is_headed = np.repeat(analysis.is_headed[first:last], np.diff(own))
            if (misfits := (paths.labels == NO_PATH) & is_headed).any():
                again = decode(free)
                paths.labels[misfits] = again.labels[misfits]
                paths.posteriors[misfits] = again.posteriors[misfits]
            out.labels[start:end] = paths.labels
            out.posteriors[start:end] = paths.posteriors[:, : self.sections]
        return out

    def warm_up(self) -> None:
        nothing = np.zeros(0, np.int64)
        queries = self._vectoriser.vectors(nothing.astype(np.int32), nothing, nothing, nothing)
        out = Neighbours(np.empty((0, 1), np.int64), np.empty((0, 1)))
        search(self._layout, queries, out, every_width=True)

    def emissions(self, keys: Array, token_offsets: Array, offsets: Array, spans: Spans) -> Array:
        """P(class | text) for each span (`group`) or each inner gap (`boundary`)."""
        found, found_offsets = self._vectoriser.find(keys, token_offsets)
        if self.by_group:
            ends = found_offsets[spans.ends]
            stretches = found_offsets[spans.starts], ends, ends
        else:
            stretches = pair_stretches(found_offsets, inner_gaps(offsets), self._pair)
        shares = np.zeros((len(stretches[0]), self._class_count))
        step = max(1, min(len(shares), _NEIGHBOURS_AT_ONCE // self._k))
        rows, cosines = np.empty((step, self._k), np.int64), np.empty((step, self._k))
        for first in range(0, len(shares), step):
            part = slice(first, first + step)
            queries = self._vectoriser.vectors(found, *(bounds[part] for bounds in stretches))
            count = len(queries.offsets) - 1
            search(self._layout, queries, Neighbours(rows[:count], cosines[:count]))
            _vote(rows, self._classes, shares[part])
        return shares

    def _lattice(self, offsets: Array, limits: Array, spans: Spans, emissions: Array) -> Lattice:
        """The scores in free order. Inside a section, `boundary` pays P(q, q | gap)."""
        c, width = self.sections, padded(self.sections)
        allowed = bits_to_mask(np.where(limits, limits, -1), c)
        sentence = in_lanes(np.where(allowed, 0.0, -np.inf))
        anywhere = in_lanes(np.zeros(c))
        lattice = linear_lattice(
            offsets, sentence, in_lanes(np.zeros((1, c, c))), anywhere, anywhere
        )
        is_zero = emissions == 0
        logs = np.log(emissions + is_zero)
        span = np.zeros((len(spans.starts), width))
        span += np.log(self.priors)[spans.lengths, None]
        if self.by_group:
            span[:, :c] += logs
            return lattice._replace(span=span, span_zeros=in_lanes(is_zero, 0, np.uint8))
        gaps, shape = inner_gaps(offsets), (len(limits), c, width)
        move, move_zeros = np.zeros(shape), np.zeros(shape, np.uint8)
        move[gaps, :, :c] = logs.reshape(-1, c, c).swapaxes(1, 2)
        move_zeros[gaps, :, :c] = is_zero.reshape(-1, c, c).swapaxes(1, 2)
        lattice = lattice._replace(move=move, move_zeros=move_zeros)
        return lattice._replace(span=span) if self._has_prior else lattice

    def _in_fixed_order(self, free: Lattice) -> Lattice:
        """Only the chain of moves is left, and staying is free."""
        c, width = self.sections, padded(self.sections)
        is_next, staying = np.eye(c, width, -1, bool), np.where(np.eye(c, width), 0.0, -np.inf)
        zeros = free.move_zeros * is_next if len(free.move_zeros) else free.move_zeros
        move = np.where(is_next, free.move, staying)
        return free._replace(move=move, move_zeros=zeros, start=staying[0], end=staying[-1])


def _portions(offsets: Array) -> Iterator[tuple[int, int]]:
    """Runs of abstracts with a bounded number of spans."""
    before = offsets_of(span_count(np.diff(offsets)))
    first = 0
    while first < len(offsets) - 1:
        last = max(first + 1, int(np.searchsorted(before, before[first] + _SPANS_AT_ONCE)) - 1)
        yield first, last
        first = last


@kernel
def _vote(neighbours: Array, classes: Array, shares: Array) -> None:
    """n_m / sum(n) for each query; with no neighbour, every class is equally likely."""
    for query in range(len(shares)):
        voters = 0
        while voters < neighbours.shape[1] and neighbours[query, voters] >= 0:
            shares[query, np.uint32(classes[np.uint64(neighbours[query, voters])])] += 1
            voters += 1
        for option in range(shares.shape[1]):
            shares[query, option] = (
                shares[query, option] / voters if voters else 1 / shares.shape[1]
            )
