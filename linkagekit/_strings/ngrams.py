"""TF-IDF vectors of character trigrams, hashed so that no vocabulary is needed."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from linkagekit._support import Floats, Ints, Strings
from linkagekit._threads import in_threads

BITS = 18
_LONGEST = 2000
_LETTERS, _ENTRIES = 500_000, 1_000_000  # at a time, so that long texts take no more memory
_MIX = np.uint64(0x9E3779B97F4A7C15)


def _batch(texts: Strings) -> sparse.csr_array:
    padded = [f" {text[:_LONGEST]} " if text else "" for text in texts]
    lengths = np.fromiter(map(len, padded), np.int64, len(padded))
    encoded = "".join(padded).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(encoded, np.uint32).astype(np.uint64)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
    trigrams = letters[:-2] << np.uint64(42) | letters[1:-1] << np.uint64(21) | letters[2:]
    trigrams *= _MIX
    trigrams ^= trigrams >> np.uint64(29)
    buckets = (trigrams * _MIX >> np.uint64(64 - BITS)).astype(np.int32)
    inside = rows[:-2] == rows[2:]
    ones = np.ones(int(inside.sum()), np.float32)
    return sparse.csr_array((ones, (rows[:-2][inside], buckets[inside])), (len(texts), 1 << BITS))


def in_batches(count: Callable[[Strings], sparse.csr_array], texts: Strings) -> sparse.csr_array:
    """Count the terms of some texts at a time."""
    ends = np.cumsum([len(text or "") + 1 for text in texts], dtype=np.int64)
    batches = np.split(texts, np.flatnonzero(np.diff(ends // _LETTERS)) + 1)
    return sparse.vstack([*in_threads(count, batches)], format="csr")


def trigram_counts(texts: Strings) -> sparse.csr_array:
    """Count the trigrams of each text's first 2,000 characters. None has none."""
    return in_batches(_batch, texts)


def rows_with(counts: sparse.csr_array) -> Ints:
    """Count the rows that have each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.int32)


def rarities(documents: Ints | Floats, rows: int) -> Floats:
    rarity: Floats = 1 + np.log((1 + rows) / (1 + documents))
    return rarity.astype(np.float32)


def inverse_frequencies(counts: sparse.csr_array, repeats: Ints) -> Floats:
    """Weigh each trigram by its rarity, where each text occurs ``repeats`` times."""
    weights = np.repeat(repeats, np.diff(counts.indptr))
    return rarities(np.bincount(counts.indices, weights, counts.shape[1]), repeats.sum())


def unit_vectors(counts: sparse.csr_array, idf: Floats) -> tuple[sparse.csr_array, Floats]:
    """Return TF-IDF vectors of length 1, and the lengths that they had."""
    data = np.sqrt(counts.data) * idf[counts.indices]
    squares = sparse.csr_array((data * data, counts.indices, counts.indptr), counts.shape)
    lengths = np.sqrt(squares.sum(axis=1))
    data /= np.repeat(lengths, np.diff(counts.indptr))
    return sparse.csr_array((data, counts.indices, counts.indptr), counts.shape), lengths


def cosines(left: sparse.csr_array, right: sparse.csr_array, i: Ints, j: Ints) -> Floats:
    """Multiply row ``i[k]`` of one matrix by row ``j[k]`` of the other, for each k."""
    result = np.empty(len(i), np.float32)

    def multiply(rows: slice) -> None:
        result[rows] = left[i[rows]].multiply(right[j[rows]]).sum(axis=1)

    terms = sum(own.nnz / max(own.shape[0], 1) for own in (left, right))
    step = int(_ENTRIES / (terms + 1)) + 1
    list(in_threads(multiply, [slice(start, start + step) for start in range(0, len(i), step)]))
    return result
