"""A text's terms, hashed: its words, and its runs of three and four characters."""

import numpy as np
import pandas as pd
from scipy import sparse

from linkagekit._pairs.ids import MIX, ranks_within
from linkagekit._strings.ngrams import in_batches
from linkagekit._support import Ints, Strings

BITS = 20
_PAIR_BITS, _PAIRED_WORDS = 22, 8


def _counts(rows: Ints, hashes: Ints, texts: int, bits: int = BITS) -> sparse.csr_array:
    hashes = hashes * MIX
    buckets = ((hashes ^ hashes >> np.uint64(29)) * MIX >> np.uint64(64 - bits)).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows.astype(np.int32), buckets)), (texts, 1 << bits))


def word_counts(texts: Strings) -> sparse.csr_array:
    """Count each text's words. None has none."""
    split = [(text or "").split() for text in texts]
    rows = np.repeat(np.arange(len(texts)), [*map(len, split)])
    words = np.array([word for own in split for word in own], object)
    return _counts(rows, pd.util.hash_array(words), len(texts))


def run_counts(texts: Strings) -> sparse.csr_array:
    padded = [f" {text} " if text else "" for text in texts]
    encoded = "".join(padded).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(encoded, np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(texts)), [*map(len, padded)])
    rows, found, hashes = [], [], letters[:-1] * MIX + letters[1:]
    for length in (3, 4):
        hashes = hashes[:-1] * MIX + letters[length - 1 :]
        inside = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
        rows.append(owners[inside])
        found.append(hashes[inside])
    return _counts(np.concatenate(rows), np.concatenate(found), len(texts))


def term_counts(texts: Strings) -> sparse.csr_array:
    return in_batches(lambda own: run_counts(own) + word_counts(own), texts)


def word_pairs(rarities: sparse.csr_array) -> sparse.csr_array:
    """Make a term of each two of a row's rarest words, which is rare even where both are common."""
    rows = np.repeat(np.arange(rarities.shape[0]), np.diff(rarities.indptr))
    kept = ranks_within(rows, rarities.data) < _PAIRED_WORDS
    rows, words = rows[kept], rarities.indices[kept].astype(np.uint64) * MIX
    words ^= words >> np.uint64(32)
    owners, hashes = [], []
    for gap in range(1, _PAIRED_WORDS):
        first = np.flatnonzero(rows[:-gap] == rows[gap:])
        owners.append(rows[first])
        hashes.append(words[first] + words[first + gap])
    return _counts(np.concatenate(owners), np.concatenate(hashes), rarities.shape[0], _PAIR_BITS)


def scaled_rows(vectors: sparse.csr_array, power: float = 1.0) -> sparse.csr_array:
    """Divide each row by a power of its length."""
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1)).clip(1e-9) ** power
    data = vectors.data / np.repeat(lengths, np.diff(vectors.indptr)).astype(np.float32)
    return sparse.csr_array((data, vectors.indices, vectors.indptr), vectors.shape)
