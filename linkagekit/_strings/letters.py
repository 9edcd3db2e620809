"""Strings as arrays of letters, to screen and measure many pairs of them at once."""

from functools import cache, cached_property

import numpy as np

from linkagekit._strings.edit_table import short_edit_distances
from linkagekit._support import Bools, Floats, Ints, Strings

_WIDTH = 16
_BATCH = 32_768
_PRIME = 1_114_117  # the first above every code point
_BITS = 56
_STRIDES = np.uint16(10), np.uint16(26)  # to the bit for a repeat of a digit, and of a letter
_LETTERS = np.uint64(2**_BITS - 1)


def _enough(m: Ints, n: Ints, shared: Ints, similar: bool) -> Bools:
    """Tell whether strings of these lengths could be close, with so many letters in common."""
    longer = np.maximum(m, n)
    passed: Bools = (shared >= np.minimum(longer - 2, np.minimum(m, n))) | (longer > _WIDTH)
    if similar:
        m, n = m.astype(np.int16), n.astype(np.int16)  # longer strings have passed already
        passed |= (m + n) * shared * 10 >= 11 * m * n
    return passed


@cache
def _needed(similar: bool) -> Ints:
    """Tabulate the fewest bits that the signatures of two close strings share.

    Each string is described by a byte: 8 times its length, plus its letters that lack a bit of
    their own, and so may be shared unseen.
    """
    (m, x), (n, y) = (np.divmod(byte, 8) for byte in np.divmod(np.arange(2**16), 256))
    fewest = sum(~_enough(m, n, np.full(len(m), shared), similar) for shared in range(_WIDTH + 1))
    needed: Ints = (fewest - np.minimum(x, y)).clip(0).astype(np.uint8)
    return needed


class Letters:
    """The first letters of some strings, in an array that NumPy compares in bulk."""

    def __init__(self, values: Strings):
        self.values = values
        self.length: Ints = np.fromiter(map(len, values), np.int32, len(values))
        self._short = self.length.clip(max=100).astype(np.int8)
        width = 8 if self.length.max(initial=0) <= 8 else _WIDTH
        points = values.astype(f"U{width}").view(np.uint32).reshape(-1, width)
        self.initial: Ints = points[:, 0].copy()
        self._points = points.astype(np.min_scalar_type(points.max(initial=0)))

    def _columns(self, codes: Ints, width: int) -> Ints:
        letters = self._points.take(codes, axis=0)
        return np.ascontiguousarray(letters[:, :width].T)

    def _shared(self, a: Ints, b: Ints, width: int, reach: Ints) -> Ints:
        x, y = self._columns(a, width), self._columns(b, width)
        found = np.zeros(x.shape, bool)
        for shift in range(-int(reach.max()), int(reach.max()) + 1):
            start, stop = max(0, -shift), min(len(x), len(y) - shift)
            if start < stop:
                found[start:stop] |= (x[start:stop] == y[start + shift : stop + shift]) & (
                    reach >= abs(shift)
                )
        shared: Ints = (found & (x > 0)).sum(axis=0, dtype=np.int8)
        return shared

    @cached_property
    def _signatures(self) -> Ints:
        """Set a bit for each string's first ``a``, another for its second, and so on.

        Digits and Latin letters mostly have bits of their own. The top byte is for `_needed`.
        """
        signatures, columns = np.zeros(len(self.length), np.uint64), self._points.T.copy()
        for place, letters in enumerate(columns):
            rows = np.flatnonzero(letters) if place > _WIDTH // 2 else slice(None)
            letters = letters[rows]
            earlier = (columns[:place, rows] == letters).sum(axis=0, dtype=np.uint16)
            bit = (letters + earlier * np.where(letters < ord("a"), *_STRIDES)) % _BITS
            signatures[rows] |= (letters > 0).astype(np.uint64) << bit.astype(np.uint8)
        unmarked = self.length - np.bitwise_count(signatures)
        length = np.where(unmarked < 8, self.length.clip(max=_WIDTH + 1), _WIDTH + 1)
        signatures |= (length * 8 + unmarked % 8).astype(np.uint64) << np.uint64(_BITS)
        return signatures

    def share_enough(self, a: Ints, b: Ints, similar: bool) -> Bools:
        """Rule out pairs by the letters that one string has and the other lacks, in any place.

        A pair that fails is more than two edits apart, and neither string begins the other. If
        ``similar`` is asked for, its Jaro-Winkler similarity is also at most 0.7.
        """
        passed, needed = np.empty(len(a), bool), _needed(similar)
        for rows in (slice(start, start + _BATCH) for start in range(0, len(a), _BATCH)):
            x, y = self._signatures.take(a[rows]), self._signatures.take(b[rows])
            shared = np.bitwise_count(x & y & _LETTERS)
            x >>= np.uint64(_BITS)
            x <<= np.uint64(8)
            x |= y >> np.uint64(_BITS)
            np.greater_equal(shared, needed.take(x.view(np.int64)), out=passed[rows])
        return passed

    def maybe_close(self, a: Ints, b: Ints) -> Bools:
        """Rule out more, by counting the letters that the other string has at about that place."""
        passed = self.share_enough(a, b, True)
        left = np.flatnonzero(passed)
        for rows in (left[start : start + _BATCH] for start in range(0, len(left), _BATCH)):
            x, y = a.take(rows), b.take(rows)
            m, n = self._short.take(x), self._short.take(y)
            longer = np.maximum(m, n)
            reach = (longer // 2 - 1).clip(2, _WIDTH // 2)
            passed[rows] = _enough(m, n, self._shared(x, y, int(longer.max()), reach), True)
        return passed

    def edits(self, a: Ints, b: Ints, restricted: bool) -> Floats:
        """Give the Damerau-Levenshtein distances; NaN where a string is too long to be held."""
        distances = np.full(len(a), np.nan, np.float32)
        for start in range(0, len(a), _BATCH):
            m, n = (self._short.take(codes[start : start + _BATCH]) for codes in (a, b))
            held = np.flatnonzero(np.maximum(m, n) <= _WIDTH)
            if len(held):
                m, n, rows = m[held], n[held], start + held
                x, y = self._columns(a[rows], m.max()), self._columns(b[rows], n.max())
                distances[rows] = short_edit_distances(x, y, m, n, restricted)
        return distances

    def first_halves(self) -> Ints:
        """Hash the first half of each string, as far as the letters are kept."""
        half, hashes = (self.length + 1) // 2, np.zeros(len(self.length), np.int64)
        for place, letters in enumerate(self._points.T):
            hashes = np.where(place < half, hashes * _PRIME + letters, hashes)
        return hashes
