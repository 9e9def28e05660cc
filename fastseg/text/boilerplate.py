"""The short rule for sentences that are no part of the study: notices and registrations."""

import numpy as np

from fastseg import simd
from fastseg.arrays import Array
from fastseg.jit import inline
from fastseg.text.characters import COPYRIGHT_SIGN, LOWER, WORD
from fastseg.text.keys import key_table, keys_of, look_up
from fastseg.text.tokens import REGISTRY_NUMBER, Tokens

_GOES_ON, _NOTICE, _REGISTERED, _TRIAL_NUMBER = 1, 2, 4, 8
# Runs of tokens, where 0 is any number.
_AT_THE_START = {
    _NOTICE: """© | copyright © | copyright 0 | copyright ( | copyright : | copyright b )
        | c ) 0 the | c ) 0 by | c ) 0 wiley | c ) 0 elsevier | published by | funded by
        | copyright ) | communicated by | video abstract | electronic supplementary
        | supplementary data are
        | supplementary material is | supplemental data for | supplemental material is
        | no commercial re | re - use permitted | see rights and | no reuse allowed
        | the online version | this article is protected | registered on 0 | registered 0
        | retrospectively registered | prospectively registered | date of registration
        | this is an open access | this is an open - access | author ( s ) ( or""",
}
_ANYWHERE = {
    _NOTICE: """© 0 | copyright © | copyright ( c ) | rights reserved | abstract truncated
        | corrects the article | retracts the article | psycinfo database record
        | copyright ) 0 | commons attribution | copyright holder for""",
    _REGISTERED: "registered | registration | registry | identifier | identifiers | gov number",
    _TRIAL_NUMBER: "nct 0 | isrctn 0 | eudract 0 | eudract number | umin 0 | crd 0 | prospero crd",
}
_STEP = 0x2545F4914F6CDD1D
_MOST_WORDS_ALONE, _MOST_WORDS_IN_A_STATEMENT = 4, 12


def _prefix_table(phrases: dict[int, str]) -> Array:
    """Each phrase under its chained key, and each of its beginnings marked as going on."""
    entries: dict[int, int] = {}
    for cue, listed in phrases.items():
        for phrase in listed.replace("©", chr(COPYRIGHT_SIGN)).split("|"):
            keys, chained = keys_of(phrase.split()).tolist(), 0
            for position, key in enumerate(keys, 1):
                chained = (chained * _STEP + key + 2**63) % 2**64 - 2**63
                entries[chained] = entries.get(chained, 0) | (
                    cue if position == len(keys) else _GOES_ON
                )
    return key_table(entries)


_START_TABLE, _ANYWHERE_TABLE = _prefix_table(_AT_THE_START), _prefix_table(_ANYWHERE)
_FILTER_SIZE = 1 << 13
_FIRST_WORDS = np.zeros(_FILTER_SIZE, np.uint8)  # 1 where a key of _ANYWHERE_TABLE could fall
_FIRST_WORDS[_ANYWHERE_TABLE[:, 0] & _FILTER_SIZE - 1] = 1


@inline
def _cues(table: Array, keys: Array, position: int, end: int) -> int:
    cues = chained = 0
    while position < end:
        chained = chained * _STEP + keys[np.uint64(position)]
        entry = look_up(table, chained)
        cues |= entry
        if not entry & _GOES_ON:
            break
        position += 1
    return cues


@inline
def is_boilerplate(tokens: Tokens, start: int, end: int) -> bool:
    """Whether the sentence of tokens `start` to `end` is a notice or a trial's registration."""
    keys, forms = tokens.keys, tokens.forms
    cues = _cues(_START_TABLE, keys, start, end)
    if start < end and not forms[start] & WORD:  # past a bracket
        cues |= _cues(_START_TABLE, keys, start + 1, end)
    is_suspect = cues
    for position in range(start, end):  # no branch, and nearly every sentence ends here
        is_suspect |= simd.element(_FIRST_WORDS, simd.element(keys, position) & _FILTER_SIZE - 1)
        is_suspect |= simd.element(forms, position) & REGISTRY_NUMBER
    if not is_suspect:
        return False
    plain_words = 0
    for position in range(start, end):
        cues |= _cues(_ANYWHERE_TABLE, keys, position, end)
        plain_words += forms[position] & WORD == LOWER
        cues |= _TRIAL_NUMBER * (forms[position] & REGISTRY_NUMBER != 0)
    most = _MOST_WORDS_IN_A_STATEMENT if cues & _REGISTERED else _MOST_WORDS_ALONE
    return cues & _NOTICE != 0 or (cues & _TRIAL_NUMBER != 0 and plain_words <= most)
