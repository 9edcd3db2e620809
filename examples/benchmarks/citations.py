"""Measure the de-duplication of citations, and their trip through our RIS.

    python examples/benchmarks/citations.py DATA

DATA holds citations/, digital_work/ and dblp_acm/, with CSV files whose column entity is the truth,
and exports/, with files as databases write them.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

import linkagekit as lk
from linkagekit.screening import dedupe_citations, read_citations, write_citations

METHODS = {
    "dedupe_citations": lambda papers: dedupe_citations(papers, progress=False),
    "dedupe": lambda papers: lk.dedupe(papers, progress=False).clusters,
}


def duplicates(folder):
    tables = [lk.read_table(file) for file in sorted(folder.glob("*.csv"))]
    papers = pd.concat(tables, ignore_index=True).drop(columns="id")
    truth = lk.metrics.true_pairs(papers.pop("entity"))
    rows = {}
    for name, method in METHODS.items():
        start = time.process_time()
        clusters = method(papers)
        seconds = time.process_time() - start
        found = lk.metrics.evaluate(lk.metrics.true_pairs(clusters), truth)
        rows[name] = found.f1, found.precision, found.recall, seconds
    table = pd.DataFrame(rows, index=["F1", "precision", "recall", "time"]).T
    table["time"] /= table.loc["dedupe", "time"]
    return table


def changed_by_ris(papers):
    """Name the standard columns in which a value is lost or changed."""
    decisions = pd.Series(papers.index % 2 == 0, dtype="boolean")
    with tempfile.TemporaryDirectory() as folder:
        write_citations(papers, Path(folder, "papers.ris"), decisions=decisions)
        back = read_citations(Path(folder, "papers.ris"))
    back["reference_type"] = back["reference_type"].where(papers["reference_type"] != "", "")
    sent = papers.assign(decision=decisions)
    return [column for column in back if not back[column].equals(sent[column])]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    data = parser.parse_args().data
    warnings.simplefilter("ignore", lk.errors.LinkagekitWarning)
    for name in ("citations", "digital_work", "dblp_acm"):
        print(f"{name}\n{duplicates(data / name).round(3)}\n", flush=True)
    for file in sorted((data / "exports").iterdir()):
        try:
            papers = read_citations(file)
        except lk.errors.FileFormatError:
            print(f"{file.name}: not read as citations")
        else:
            print(
                f"{file.name}: {len(papers)} citations; changed: {changed_by_ris(papers) or 'none'}"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
