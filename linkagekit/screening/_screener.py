"""The classifier that ranks papers by relevance."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.base import ClassifierMixin

from linkagekit._storage import PathLike, load_object, save_object, storable
from linkagekit._support import Floats, progress_bar
from linkagekit.errors import FileFormatError
from linkagekit.screening._counts import PAPERS_AT_ONCE
from linkagekit.screening._papers import as_papers, labels_in_order, read_labels, side_values
from linkagekit.screening._recipe import Recipe, title_mask
from linkagekit.screening._transformers import TakesPapers, require_fit
from linkagekit.screening._words import Words

_VERSION = 1


@storable(
    "screening.Screener",
    settings="classifier ngrams stem negation title_terms min_documents min_gain min_chi2 "
    "side_columns cost C kernel exponent gamma random_state progress",
    later="reweight",
    learned="classes_ learned_ terms_",
)
class Screener(ClassifierMixin, TakesPapers):
    """Learn from labelled papers which others are relevant. A scikit-learn classifier.

    Papers are a table with ``title`` and ``abstract``, either of which may be missing, or a list
    of texts. :meth:`study` gives the recipe of Robinson (2012).

    Parameters
    ----------
    classifier : str or classifier, default "blend"
        ``"blend"`` is class-balanced logistic regression on three TF-IDF views of a paper. The
        study's are ``"multinomial_bayes"``, ``"binary_bayes"``, ``"kernel_bayes"``,
        ``"discretised_bayes"``, ``"logistic"``, ``"svm"`` and ``"forest"``. Your own needs
        ``fit`` and ``predict_proba``, and gets a sparse matrix of counts and side columns.
    ngrams, stem, negation, title_terms
        The terms, as in :class:`NGrams`.
    min_documents, min_gain, min_chi2
        Their selection, as in :class:`SelectTerms`.
    side_columns : sequence of str
        Numeric columns, which selection never drops. Missing becomes the training median.
    cost : float, default 1
        How many false positives are as bad as one false negative. It multiplies the odds, so it
        moves decisions and leaves the ranking alone.
    reweight : bool, default False
        Apply ``cost`` as the study does instead: in training, a relevant paper weighs as much as
        ``cost`` irrelevant ones, and the total weight stays the same.
    C : float, default 3
        The inverse of regularisation, for ``"blend"``, ``"logistic"`` and ``"svm"``.
    kernel : {"polynomial", "rbf"}, default "polynomial"
        The SVM's kernel.
    exponent, gamma : float
        The parameters of those two kernels.
    random_state : int, optional
        The seed of the SVM, the forest or your own classifier. The others draw nothing.
    progress : bool, default True
        Show a bar if scoring is long.

    Attributes
    ----------
    classes_ : ndarray
        The two labels. The greater, such as True or 1, means relevant. Words are refused unless
        they plainly sort that way, as ``"no"`` and ``"yes"`` do.
    terms_ : ndarray
        The selected terms.

    Examples
    --------
    >>> texts = ["Mortality fell", "Lower mortality", "Serum levels", "Serum markers rose"]
    >>> Screener().fit(texts, [True, True, False, False]).predict(["Mortality", "Serum"])
    array([ True, False])
    """

    def __init__(
        self,
        *,
        classifier: Any = "blend",
        ngrams: int = 2,
        stem: int | None = 5,
        negation: bool = False,
        title_terms: bool = True,
        min_documents: int = 2,
        min_gain: float = 0.0,
        min_chi2: float = 0.0,
        side_columns: Sequence[str] = (),
        cost: float = 1.0,
        reweight: bool = False,
        C: float = 3.0,
        kernel: str = "polynomial",
        exponent: float = 1.01,
        gamma: float = 0.01,
        random_state: Any = None,
        progress: bool = True,
    ) -> None:
        self.classifier = classifier
        self.ngrams = ngrams
        self.stem = stem
        self.negation = negation
        self.title_terms = title_terms
        self.min_documents = min_documents
        self.min_gain = min_gain
        self.min_chi2 = min_chi2
        self.side_columns = side_columns
        self.cost = cost
        self.reweight = reweight
        self.C = C
        self.kernel = kernel
        self.exponent = exponent
        self.gamma = gamma
        self.random_state = random_state
        self.progress = progress

    @classmethod
    def study(cls, **changes: Any) -> Self:
        """Return the study's best recipe, with any settings changed.

        It is multinomial naive Bayes on the 1- and 2-grams of whole words that are in at least
        6 papers and gain at least 0.001 bits. ``C`` is 1.

        Examples
        --------
        >>> Screener.study(classifier="svm").min_documents
        6
        """
        recipe: dict[str, Any] = {
            "stem": None,
            "title_terms": False,
            "classifier": "multinomial_bayes",
            "min_documents": 6,
            "min_gain": 0.001,
            "C": 1.0,
        }
        return cls(**(recipe | changes))

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from papers and their labels. A Series of labels is matched by index."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        recipe, papers = Recipe.of(self), as_papers(X)
        classes, codes = read_labels(X, y)
        side = side_values(papers, recipe.side_columns)
        counts, terms = recipe.terms.count(Words.of(papers), self.min_documents)
        kept, self.learned_ = recipe.learn(counts, title_mask(terms), side, codes)
        self.terms_, self.classes_ = terms[kept], classes
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return each paper's log-odds of relevance. Rank by these: they don't round to 0 or 1."""
        require_fit(self, "classes_")
        recipe, papers, in_title = Recipe.of(self), as_papers(X), title_mask(self.terms_)
        side, scores = side_values(papers, recipe.side_columns), np.empty(len(papers))
        with progress_bar(len(papers), "Scoring", self.progress, "paper") as bar:
            for start in range(0, len(papers), PAPERS_AT_ONCE):
                rows = slice(start, start + PAPERS_AT_ONCE)
                counts = recipe.terms.count_known(papers.iloc[rows], self.terms_)
                scores[rows] = self.learned_.log_odds(counts, in_title, side[rows])
                bar.update(counts.shape[0])
        return scores + recipe.shift

    def predict_proba(self, X: Any) -> Floats:
        """Return each paper's probabilities, in two columns ordered as ``classes_``."""
        scores = self.decision_function(X)
        return np.column_stack([expit(-scores), expit(scores)])

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each paper's label: relevant where the log-odds are above 0."""
        relevant = self.decision_function(X) > 0
        return np.asarray(self.classes_[relevant.astype(int)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of papers that are classified correctly."""
        weights = None if sample_weight is None else labels_in_order(X, sample_weight)
        return float(super().score(X, labels_in_order(X, y), weights))

    def save(self, path: PathLike) -> None:
        """Write the settings and what was learned to one versioned file."""
        save_object(self, path, format="screener", version=_VERSION)

    @classmethod
    def load(cls, path: PathLike, *, trusted: Iterable[Any] = ()) -> Self:
        """Read what :meth:`save` wrote. ``trusted`` lists your own classes that it may hold."""
        screener = load_object(path, format="screener", version=_VERSION, trusted=trusted)
        if not isinstance(screener, cls):
            raise FileFormatError(f"Can't load {path}: it holds no {cls.__name__}. Save it again.")
        return screener

    def _check_loaded(self) -> None:
        if hasattr(self, "classes_"):
            counts = sparse.csr_matrix((1, len(self.terms_)))
            side = np.full((1, len(Recipe.of(self).side_columns)), np.nan)
            probe = self.learned_.log_odds(counts, title_mask(self.terms_), side)
            if self.classes_.shape != (2,) or not np.isfinite(probe.item()):
                raise ValueError("the screener gives no scores")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
