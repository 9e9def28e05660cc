"""The table of a batch's sentences or sections, as every stage from splitter to writer sees it."""

# Offsets count from the start of the abstract.
LABEL = 0
START, END = 1, 2  # in code points
START_BYTE, END_BYTE = 3, 4
HEADING_START_BYTE, HEADING_END_BYTE = 5, 6  # equal where there is no heading
FIRST_SENTENCE = 7
COLUMNS = 8

STATUSES = ("ok", "empty", "too_short", "too_long", "deleted")
OK, EMPTY, TOO_SHORT, TOO_LONG, DELETED = range(len(STATUSES))
