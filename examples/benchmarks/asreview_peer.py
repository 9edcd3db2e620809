"""Replay a corpus with ASReview's default model, for active_screening.py. It needs only ASReview.

It reads {"corpus": a CSV file, "starts": lists of rows, "batch": a size} from standard input, and
prints, for each start, the rows in the order read until the last relevant one.
"""

import json
import sys

import asreview
import numpy as np
import pandas as pd
from asreview.models.models import get_ai_config


def main():
    job = json.load(sys.stdin)
    papers = pd.read_csv(job["corpus"], keep_default_na=False)
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config()["value"])
    cycle.n_query = job["batch"]
    features, orders = cycle.transform(papers[["title", "abstract"]]), []
    for seed, start in enumerate(job["starts"]):
        np.random.seed(seed)  # noqa: NPY002 (ASReview's solver draws from the global generator)
        run = asreview.Simulate(
            features, papers["label"], cycle, skip_transform=True, print_progress=False
        )
        run.label(start)
        run.review()
        orders.append(run._results["record_id"].tolist())
    json.dump({"version": asreview.__version__, "orders": orders}, sys.stdout)


if __name__ == "__main__":
    main()
