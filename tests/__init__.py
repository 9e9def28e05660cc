"""A package, so that `python -m tests...` is not hidden by pubmed-parser's own `tests`."""
