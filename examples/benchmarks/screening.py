"""Measure screening on labelled abstracts: ranking quality, and the speed of validation.

    python examples/benchmarks/screening.py DATA

DATA/abstracts holds a CSV file for each corpus, with the columns title, abstract and label.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from linkagekit.screening import Screener, cross_validate, read_citations, work_saved

WORD = r"[^\W\d_]{2,}"
CLASSIFIERS = ["binary_bayes", "kernel_bayes", "discretised_bayes", "logistic", "svm", "forest"]


def texts(papers):
    return (papers["title"] + " " + papers["abstract"]).to_numpy()


def held_out(screener, papers, labels, seed):
    return cross_validate(screener, papers, labels, repeats=1, seed=seed).scores[0]


def tfidf_baseline(papers, labels, seed):
    pipeline = make_pipeline(
        TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        LogisticRegression(class_weight="balanced"),
    )
    folds = StratifiedKFold(10, shuffle=True, random_state=seed)
    return cross_val_predict(pipeline, texts(papers), labels, cv=folds, method="decision_function")


def quality(papers, labels, seed, every_classifier):
    screeners = {"Screener()": Screener(), "Screener.study()": Screener.study()}
    others = {"Screener(negation=True)": Screener(negation=True)}
    others["study, negation"] = Screener.study(negation=True)
    others |= {f"study, {name}": Screener.study(classifier=name) for name in CLASSIFIERS}
    runs = {"TF-IDF + logistic regression": tfidf_baseline(papers, labels, seed)}
    for name, screener in (screeners | (others if every_classifier else {})).items():
        runs[name] = held_out(screener, papers, labels, seed)
    rows = {name: (roc_auc_score(labels, s), work_saved(s, labels)) for name, s in runs.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["AUC", "WSS@95"])


def chance(screener, papers, labels):
    """Return the AUC for each of ten shuffles of the labels."""
    shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(10))
    return np.array([roc_auc_score(y, held_out(screener, papers, y, 0)) for y in shuffles])


def speed(papers, labels):
    """Return the CPU seconds of 10 x 10 validation: ours, and a pipeline's in the same folds."""
    # scikit-learn's cheapest selector stands in for information gain, with as many terms.
    terms = len(Screener.study().fit(papers, labels).terms_)
    pipeline = make_pipeline(
        CountVectorizer(token_pattern=WORD, ngram_range=(1, 2), min_df=6),
        SelectKBest(chi2, k=terms),
        MultinomialNB(),
    )
    start = time.process_time()
    cross_validate(Screener.study(), papers, labels).summary()
    middle, X = time.process_time(), texts(papers)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    for train, test in folds.split(X, labels):
        pipeline.fit(X[train], labels[train]).predict_proba(X[test])
    return middle - start, time.process_time() - middle


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds abstracts/")
    parser.add_argument("--seeds", type=int, nargs="*", default=[0, 1], help="the folds' seeds")
    parser.add_argument("--all", action="store_true", help="every classifier, at the first seed")
    parser.add_argument("--no-speed", action="store_true", help="skip the timing, which is slow")
    options = parser.parse_args()
    files = sorted((options.data / "abstracts").glob("*.csv"))
    if not files:
        parser.error(f"there is no CSV file in {options.data / 'abstracts'}")
    for file in files:
        papers = read_citations(file)
        labels = papers["label"].astype(int).to_numpy()
        print(f"\n{file.stem}: {len(papers):,} papers, {labels.sum():,} relevant")
        for place, seed in enumerate(options.seeds):
            table = quality(papers, labels, seed, options.all and place == 0)
            print(f"\nTen folds, seed {seed}\n{table.round(3)}", flush=True)
        for name, screener in ("Screener()", Screener()), ("Screener.study()", Screener.study()):
            auc = chance(screener, papers, labels)
            print(f"{name}, shuffled labels: AUC {auc.mean():.3f}, SD {auc.std(ddof=1):.3f}")
        if not options.no_speed:
            ours, plain = speed(papers, labels)
            print(
                f"\n10 x 10 validation of the recipe: {ours:.1f} s, against {plain:.1f} s for a "
                f"plain pipeline: {plain / ours:.1f} times as fast"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
