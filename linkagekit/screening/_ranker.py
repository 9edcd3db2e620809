"""The default screener's model, for papers that are counted once and ranked many times."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from linkagekit._support import Bools, Floats, Ints
from linkagekit.errors import InputError
from linkagekit.screening._features import join, scale_columns
from linkagekit.screening._linear import LESSER_VIEW, contrast, smooth_idf, with_length
from linkagekit.screening._papers import titles_and_abstracts
from linkagekit.screening._recipe import Recipe, title_mask
from linkagekit.screening._screener import Screener
from linkagekit.screening._selection import documents_by_class
from linkagekit.screening._words import Words


def count_terms(papers: pd.DataFrame, topic: str | None) -> tuple[Any, Bools]:
    """Return a row of counts for each paper and one for the topic, and which are title terms."""
    titles, abstracts = titles_and_abstracts(papers)
    texts = pd.DataFrame({"title": [*titles, topic], "abstract": [*abstracts, ""]}, dtype=object)
    recipe = Recipe.of(Screener())
    counts, terms = recipe.terms.count(Words.of(texts), recipe.minimums.min_documents)
    if topic is not None and not counts[-1].nnz:
        raise InputError(f"No paper has any word of the topic {topic!r}. Try other words.")
    if not len(terms):
        raise InputError(
            "No two papers share a word, so there is nothing to learn from. Check that the "
            "columns title and abstract hold their text."
        )
    return counts.astype(np.int32), title_mask(terms)


class Ranker:
    """Scores every paper from the decisions on some. A topic counts as one relevant paper.

    Unlike a Screener, it takes its terms and their IDF from all the papers, which needs no labels.
    """

    def __init__(self, counts: Any, in_title: Bools) -> None:
        self.counts, self.in_title = counts, in_title

    @cached_property
    def _views(self) -> tuple[Any, Any, Any]:
        """The text's vectors, their squares, and the title's vectors."""
        weighted = sparse.csr_matrix(self.counts, dtype=float)
        idf = smooth_idf(weighted.getnnz(axis=0), weighted.shape[0])
        weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
        text = with_length(weighted[:, ~self.in_title], 1)
        return text, text.power(2), with_length(weighted[:, self.in_title], LESSER_VIEW)

    def scores(self, rows: Ints, relevant: Bools) -> Floats:
        text, _, title = self._views
        topic = text.shape[0] - 1
        if text[topic].nnz:
            rows, relevant = np.append(rows, topic), np.append(relevant, True)
        if not relevant.any():
            return np.zeros(topic)
        if relevant.all():  # nothing to tell them from yet, so likeness must do
            likeness = (view @ np.asarray(view[rows].mean(axis=0))[0] for view in (text, title))
            return np.asarray(sum(likeness))[:topic]
        return self._log_odds(rows, relevant.astype(int))[:topic]

    def _log_odds(self, rows: Ints, y: Ints) -> Floats:
        text, squares, title = self._views
        known = text[rows]
        factors = contrast(documents_by_class(known, y))
        lengths = np.sqrt(squares @ factors**2)
        stretch = LESSER_VIEW / np.where(lengths > 0, lengths, 1)
        third = scale_columns(known, factors)
        third.data *= np.repeat(stretch[rows], np.diff(third.indptr))
        # With more terms than papers the dual is the faster form; 0.1 is liblinear's own tolerance.
        model = LogisticRegression(
            C=Screener().C,
            class_weight="balanced",
            solver="liblinear",
            dual=True,
            tol=0.1,
            max_iter=1000,
            random_state=0,
        ).fit(join(known, third, title[rows]), y)
        of_text, of_third, of_title = np.split(model.coef_[0], [len(factors), 2 * len(factors)])
        # The third view changes every round, so it is never built for the unread papers.
        total = text @ of_text + stretch * (text @ (factors * of_third)) + title @ of_title
        return np.asarray(total + model.intercept_.item())
