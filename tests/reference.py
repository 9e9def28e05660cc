"""Slow, literal versions of the formulas. Nothing here comes from the package."""

import itertools
import math
import re
from collections import Counter
from fractions import Fraction

import numpy as np

TIE = 1e-9


def round_half_up(value):
    return math.floor(value + Fraction(1, 2) + 1e-12)


def words(sentence):
    """Runs of letters and digits, case-folded. Every number is the word "0"."""

    def is_digit(i):
        return 0 <= i < len(sentence) and sentence[i] in "0123456789"

    def is_inside(i, c):
        is_letter = (c.isalpha() or c.isupper() or "\u0300" <= c < "\u0370") and c != "ʼ"
        return is_letter or is_digit(i) or (c in ".,·" and is_digit(i - 1) and is_digit(i + 1))

    spaced = "".join(c if is_inside(i, c) else " " for i, c in enumerate(sentence))
    return [w.casefold() if w.strip("0123456789.,·") else "0" for w in spaced.split()]


def nearest(rows, query, k):
    """The (row, cosine) of the k nearest of `rows`, which like `query` map columns to weights."""
    found = []
    for number, row in enumerate(rows):
        if dot := sum(weight * row[column] for column, weight in query.items() if column in row):
            norms = sum(w * w for w in row.values()) * sum(w * w for w in query.values())
            found.append((-Fraction(dot * dot, norms), number))
    return [(number, math.sqrt(-squared)) for squared, number in sorted(found)[:k]]


def sections_of(labels):
    """The (start, end, label) of each run of one label."""
    start, runs = 0, []
    for label, run in itertools.groupby(labels):
        runs.append((start, start := start + len(list(run)), label))
    return runs


def best_of(paths, label_count):
    """Given (labels, zero factors, log score) of every path: the best, and the posteriors."""
    paths = [path for path in paths if path[2] > -math.inf]
    if not paths:
        return None, None
    fewest = min(zeros for _, zeros, _ in paths)
    paths = [path for path in paths if path[1] == fewest]
    top = max(score for _, _, score in paths)
    tied = [path for path in paths if path[2] >= top - TIE]
    best = min(tied, key=lambda path: [(label, end) for _, end, label in sections_of(path[0])])
    posteriors = np.zeros((len(best[0]), label_count))
    for labels, _, score in paths:
        posteriors[range(len(labels)), labels] += math.exp(score - top)
    return best, posteriors / posteriors[0].sum()


def decode(sentence, move, start, end, span=None, move_zeros=None, span_zeros=None):
    """List every labelling. `move[i]` is for the gap before sentence i."""
    n, c = sentence.shape
    paths = []
    for labels in itertools.product(range(c), repeat=n):
        score, zeros = start[labels[0]] + end[labels[-1]], 0
        for i, label in enumerate(labels):
            score += sentence[i, label]
            if i:
                score += move[i, labels[i - 1], label]
                zeros += 0 if move_zeros is None else move_zeros[i, labels[i - 1], label]
        for i, j, label in sections_of(labels):
            score += 0 if span is None else span[i, j, label]
            zeros += 0 if span_zeros is None else span_zeros[i, j, label]
        paths.append((labels, zeros, score))
    return best_of(paths, c)


class PaperModel:
    """`abstracts` are (sentences, the section of each), with sections 0..c-1 in order."""

    def __init__(self, abstracts, method, *, n_features, min_count, k, pair, length_prior):
        self.method, self.k, self.pair, self.length_prior = method, k, pair, length_prior
        self.c = c = abstracts[0][1][-1] + 1
        counts = {}
        for sentences, labels in abstracts:
            for sentence, label in zip(sentences, labels, strict=True):
                for word in words(sentence):
                    counts.setdefault(word, [0] * c)[label] += 1
        entropy = {
            word: round(-sum(n / sum(ns) * math.log2(n / sum(ns)) for n in ns if n), 10)
            for word, ns in counts.items()
            if sum(ns) >= min_count
        }
        self.features = {
            w: entropy[w] for w in sorted(entropy, key=lambda w: (entropy[w], w))[:n_features]
        }

        self.rows, self.classes, self.lengths = [], [], Counter()
        for sentences, labels in abstracts:
            for i, j, label in sections_of(labels):
                self.lengths[self.length(i, j, len(labels))] += 1
                if method == "group":
                    self.rows.append(self.vector(sentences[i:j]))
                    self.classes.append(label)
            for i in range(1, len(labels)) if method == "boundary" else ():
                self.rows.append(self.pair_vector(sentences, i))
                self.classes.append((labels[i - 1], labels[i]))

    def vector(self, sentences):
        tf = Counter(w for sentence in sentences for w in words(sentence) if w in self.features)
        scale = 1 + math.log2(len(self.features))
        return {w: round_half_up(10 * (1 + math.log2(n)) / scale) for w, n in tf.items()}

    def pair_vector(self, sentences, gap):
        if self.pair == "pooled":
            return self.vector(sentences[gap - 1 : gap + 1])
        sides = enumerate(sentences[gap - 1 : gap + 1])
        return {(side, w): x for side, s in sides for w, x in self.vector([s]).items()}

    @staticmethod
    def length(i, j, n):
        return round_half_up(Fraction(n - i, n) * 10) - round_half_up(Fraction(n - j, n) * 10)

    def transition(self, i, j, n):
        if not self.length_prior:
            return 1
        return (self.lengths[self.length(i, j, n)] + 1) / (self.lengths.total() + 11)

    def vote(self, query, options):
        votes = Counter(self.classes[row] for row, _ in nearest(self.rows, query, self.k))
        return {o: votes[o] / votes.total() if votes else 1 / len(options) for o in options}

    def emissions(self, sentences):
        n, labels = len(sentences), range(self.c)
        if self.method == "group":
            spans = itertools.combinations(range(n + 1), 2)
            return {(i, j): self.vote(self.vector(sentences[i:j]), labels) for i, j in spans}
        pairs = list(itertools.product(labels, labels))
        return {i: self.vote(self.pair_vector(sentences, i), pairs) for i in range(1, n)}

    def segment(self, sentences):
        """The boundaries and each sentence's confidence, by listing all tuples; or None."""
        n, emissions, paths = len(sentences), self.emissions(sentences), []
        for inner in itertools.combinations(range(1, n), self.c - 1):
            spans = list(enumerate(itertools.pairwise((0, *inner, n))))
            factors = [self.transition(i, j, n) for _, (i, j) in spans]
            if self.method == "group":
                factors += [emissions[span][m] for m, span in spans]
            else:
                factors += [emissions[gap][m, m + 1] for m, gap in enumerate(inner)]
            labels = [m for m, (i, j) in spans for _ in range(i, j)]
            paths.append((labels, factors.count(0), sum(math.log(f) for f in factors if f)))
        best, posteriors = best_of(paths, self.c)
        if best is None:
            return None
        return tuple(i for i, _, _ in sections_of(best[0])), posteriors[range(n), best[0]]


def context_rows(keys, fingerprints):
    """The table rows of one sentence's features, from its tokens' keys."""
    a, b, c, mask = 0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 2**32 - 1

    def scramble(x):
        x &= mask
        x = (x ^ x >> 15) * b & mask
        return (x ^ x >> 13) * c & mask

    features = [key + 3 for key in keys[:8]]
    for second_last, last, key in zip([0, 0, *keys], [0, *keys], keys, strict=False):
        features += [key, last * a + key + 1, second_last * a + key + 2]
    features = [scramble(feature) for feature in features]
    openings = itertools.accumulate(keys[:4], lambda x, key: scramble(x * a + key), initial=4)
    rows = []
    for feature in features + list(openings)[2:]:
        first = 8 * (feature * (len(fingerprints) // 8) >> 32)
        bucket = fingerprints[first : first + 8].tolist()
        if (fingerprint := feature & 0xFFFF | 0x8000) in bucket:
            rows.append(first + bucket.index(fingerprint))
    return rows


def context_scores(arrays, pooled, token_counts, terms):
    """The network's head for one abstract, in float64. `terms` are each sentence's, hashed."""
    w = {name: np.asarray(array, np.float64) for name, array in arrays.items()}
    x, n = np.array(pooled, np.float64), len(pooled)
    for i, tokens in enumerate(token_counts):
        others = [range(i), [i - 1], [i + 1], {0, 1} - {i}, range(i + 1, n)]
        used = [{term for j in some if 0 <= j < n for term in terms[j]} for some in others]
        echoes = [sum(term in elsewhere for term in terms[i]) for elsewhere in used]
        for kind, place in enumerate([i, n - 1 - i, 12 * i // n, tokens // 6, *echoes]):
            x[i] += w["places"][12 * kind + min(place, 11)]
    for layer in range(len(w["gates"])):
        gate, offer = np.split(x @ w["gates"][layer] + w["gate_biases"][layer], 2, axis=1)
        gate, memories = 1 / (1 + np.exp(-gate)), np.zeros_like(x)
        for half, order in ((slice(0, 32), range(n)), (slice(32, 64), reversed(range(n)))):
            memory = np.zeros(32)
            for i in order:
                memories[i, half] = memory
                memory = memory + gate[i, half] * (offer[i, half] - memory)
        x = x + np.maximum(np.hstack([x, memories]) @ w["mixes"][layer] + w["mix_biases"][layer], 0)
    return x @ w["head"] + w["head_bias"]


def context_lattice(scores, c):
    """The head's scores as the arguments of `decode`."""
    width = -(-c // 8) * 8
    move = scores[:, width : width * (c + 1)].reshape(-1, c, width)[:, :, :c].swapaxes(1, 2)
    return scores[:, :c], move, np.zeros(c), np.zeros(c)


def xml_text(element):
    """The text rules, element by element."""
    mathml = "{http://www.w3.org/1998/Math/MathML}"

    def pieces(node, is_raised):
        """(text, whether it is in a superscript)"""
        is_math = node.tag.startswith(mathml)
        clean = str.strip if is_math else str
        edge = "\n" if node.tag in ("br", "p") else ""
        if not node.tag.startswith(mathml + "annotation"):
            yield edge + clean(node.text or ""), is_raised
            for place, child in enumerate(node):
                is_exponent = child.tag == "sup" or (node.tag == mathml + "msup" and place == 1)
                yield from pieces(child, is_raised or is_exponent)
                yield clean(child.tail or ""), is_raised
            yield edge, is_raised

    text, found = "", [piece for piece in pieces(element, False) if piece[0]]
    for is_raised, run in itertools.groupby(found, lambda piece: piece[1]):
        own = "".join(piece for piece, _ in run)
        number = re.match(r" ?[-+−–‐]? ?\d[\d.,]*(.*)", own, re.DOTALL)
        is_number = number and not re.match(r"[^\W\d]|[-+−–‐]$", number[1])
        is_power = is_raised and is_number and text[-1:].isdecimal()
        text += "^" + own.removeprefix(" ") if is_power else own
    return re.sub(r"[ \t]*[\n\r][ \t\n\r]*", " ", text).strip()
