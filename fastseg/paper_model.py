"""The paper's models, which also show their feature words and probabilities."""

from collections.abc import Iterable

import numpy as np

from fastseg import inputs
from fastseg.arrays import Array
from fastseg.methods.paper.scorer import PaperScorer, all_spans
from fastseg.records import Record
from fastseg.segmenter import Model


class PaperModel(Model):
    """Gaps run from 0 to n among the n sentences that are not boilerplate."""

    scorer: PaperScorer

    @property
    def feature_words(self) -> dict[str, float]:
        """Each feature word's entropy in bits, lowest first. `"0"` stands for every number."""
        return dict(zip(self.scorer.words, self.scorer.entropies.tolist(), strict=True))

    def emissions(
        self, text: str | Record | None = None, *, sentences: Iterable[str] | None = None
    ) -> Array:
        """`group`: P(m | i, j) at `[i, j, m]`. `boundary`: P(q, p | i) at `[i, q, p]`. Else NaN."""
        analysis = self.analyse(inputs.single(text, sentences), "ignore")
        offsets, _, _, token_offsets = analysis.passages
        gaps, sections, spans = offsets[1] + 1, len(self.labels), all_spans(offsets)
        shares = self.scorer.emissions(analysis.tokens.keys, token_offsets, offsets, spans)
        table = np.full((gaps, gaps if self.scorer.by_group else sections, sections), np.nan)
        if self.scorer.by_group:
            table[spans.starts, spans.ends] = shares
        else:
            table[1:-1] = shares.reshape(-1, sections, sections)
        return table

    def transitions(
        self, text: str | Record | None = None, *, sentences: Iterable[str] | None = None
    ) -> Array:
        """P(L) for a section from gap i to gap j at `[i, j]`; 1 without the length prior."""
        offsets = self.analyse(inputs.single(text, sentences), "ignore").passages.offsets
        spans, table = all_spans(offsets), np.full((offsets[1] + 1, offsets[1] + 1), np.nan)
        table[spans.starts, spans.ends] = self.scorer.priors[spans.lengths]
        return table
