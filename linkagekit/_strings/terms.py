"""A text's terms, hashed: its words, and its runs of three and four characters."""

import numpy as np
import pandas as pd
from scipy import sparse

from linkagekit._pairs.ids import MIX
from linkagekit._support import Ints, Strings

BITS = 20
_BATCH = 20_000


def _counts(rows: Ints, hashes: Ints, texts: int) -> sparse.csr_array:
    hashes = hashes * MIX
    buckets = ((hashes ^ hashes >> np.uint64(29)) * MIX >> np.uint64(64 - BITS)).astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows.astype(np.int32), buckets)), (texts, 1 << BITS))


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
    batches = (texts[start : start + _BATCH] for start in range(0, max(len(texts), 1), _BATCH))
    return sparse.vstack([run_counts(own) + word_counts(own) for own in batches], format="csr")


def scaled_rows(vectors: sparse.csr_array, power: float = 1.0) -> sparse.csr_array:
    """Divide each row by a power of its length."""
    lengths = np.sqrt(vectors.multiply(vectors).sum(axis=1)).clip(1e-9) ** power
    data = vectors.data / np.repeat(lengths, np.diff(vectors.indptr)).astype(np.float32)
    return sparse.csr_array((data, vectors.indices, vectors.indptr), vectors.shape)
