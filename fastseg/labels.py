"""The standard labels."""

BACKGROUND, OBJECTIVE, METHODS = "BACKGROUND", "OBJECTIVE", "METHODS"
RESULTS, CONCLUSIONS, OTHER = "RESULTS", "CONCLUSIONS", "OTHER"
STANDARD = (BACKGROUND, OBJECTIVE, METHODS, RESULTS, CONCLUSIONS, OTHER)
MAX_LABELS = 62  # a set of labels is the bits of an int64


def with_other(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The labels that a model's results may hold: boilerplate is OTHER under any model."""
    return labels if OTHER in labels else (*labels, OTHER)


def counterpart(label: str, labels: tuple[str, ...]) -> str | None:
    """The one of `labels` that `label` counts as. Without an OBJECTIVE, that is BACKGROUND."""
    if label in labels:
        return label
    by_stem = {_stem(own): own for own in labels}
    fallback = by_stem.get(BACKGROUND) if _stem(label) == OBJECTIVE else None
    return by_stem.get(_stem(label), fallback)


def label_bits(names: tuple[str, ...], labels: tuple[str, ...]) -> int:
    """The set of the counterparts of `names`, with bit i for `labels[i]`."""
    matches = {counterpart(name, labels) for name in names}
    return sum(1 << i for i, label in enumerate(labels) if label in matches)


def _stem(label: str) -> str:
    return label.upper().removesuffix("S")
