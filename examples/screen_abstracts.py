"""Turn database exports into a de-duplicated reading list, or screen them in rounds.

    python examples/screen_abstracts.py pubmed.xml embase.ris --included yes.ris --excluded no.ris
    python examples/screen_abstracts.py pubmed.xml embase.ris --topic "sepsis" --rounds review
    python examples/screen_abstracts.py --rounds review    # again after filling in each sheet

With no files, it generates a small stand-in for a review. Every file may be in any format that
read_citations knows; some need the screening extra.
"""

import argparse
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import linkagekit as lk
from linkagekit import screening


def read(paths, label=None):
    return [screening.read_citations(path).assign(source=path.name, label=label) for path in paths]


def gather(tables):
    """Return each paper's fullest record, and the decisions made on any of its copies."""
    records = pd.concat(tables, ignore_index=True)
    labels, clusters = records.pop("label").astype("boolean"), screening.dedupe_citations(records)
    decisions = labels.groupby(clusters).transform("max")  # included wins a disagreement
    # A screened copy of an exported record is no result of the search.
    found = labels.isna() | ~clusters.isin(clusters[labels.isna()])
    counts = screening.prisma_counts(
        records[found], clusters=clusters[found], decisions=decisions[found]
    )
    print(counts.to_string())
    fullest = records["abstract"].str.len().groupby(clusters).idxmax()
    papers = records.assign(copies=clusters.map(clusters.value_counts())).loc[fullest]
    return papers, decisions[papers.index].dropna()


def start(papers, labels, topic):
    screener = screening.ActiveScreener(papers, topic=topic)
    screener.teach(labels)
    return screener


def reading_list(papers, labels, options):
    if len(labels) == len(papers):
        raise SystemExit("Every paper is screened already. Give the export files too.")
    if options.random_sample:
        ranked = screening.cut_off(papers, random_sample=labels, recall=options.recall)
        print(
            f"If the screened papers are a random sample, reading the first "
            f"{ranked['read'].sum():,} brings recall to {options.recall} at 95% confidence."
        )
    else:
        ranked = start(papers, labels, options.topic).ranking.to_frame()
        if options.recall is not None:
            ranked["read"] = True
            print(
                "These decisions support no cut-off, so every paper is marked to be read. Screen "
                "on with --rounds; or, if they were drawn at random, add --random-sample."
            )
    rows = papers.loc[ranked.index].assign(**ranked).reset_index(drop=True)
    print(rows[["score", "year", "title"]].head(10).to_string(index=False, max_colwidth=70))
    if options.output:
        write(rows, options.output)


def write(rows, path):
    if path.suffix.lower() == ".ris":
        screening.write_citations(rows, path)
    else:
        known = path.suffix.lower() in (".tsv", ".xlsx", ".parquet")
        lk.write_table(rows, path, format=None if known else "csv")
    print(f"Wrote {path}")


def next_round(screener, options):
    folder = options.rounds
    folder.mkdir(parents=True, exist_ok=True)
    if sheets := sorted([*folder.glob("batch-*.csv"), *folder.glob("batch-*.xlsx")]):
        screener.read_sheets(sheets)
    print(stopping := screener.stopping(recall=options.recall))
    if not stopping:
        sheet = folder / f"batch-{stopping.read:05}.csv"
        screener.write_sheet(sheet, options.batch_size)
        print(f"Fill in the column 'decision' of {sheet}, and run again with --rounds {folder}")
    screener.save(folder / "state.lk")
    output = options.output or folder / "decisions.ris"
    screening.write_citations(screener.papers, output, decisions=screener.labels)
    print(f"Wrote the decisions so far to {output}")


def stand_in(folder):
    """Write two overlapping exports of 600 invented papers, of which a random 300 are screened."""
    rng = np.random.default_rng(0)
    outcomes = ["mortality", "pain", "survival", "admissions", "symptoms", "fractures", "stroke"]
    markers = ["serum", "enzyme", "receptor", "expression", "cholesterol", "assay", "protein"]
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    other = ["".join(rng.choice(syllables, 3)) for _ in range(2000)]
    relevant = rng.random(600) < 0.3

    def text(is_relevant, topical, filler):
        lists = (
            outcomes if is_relevant == (rng.random() < 0.7) else markers for _ in range(topical)
        )
        words = [*map(rng.choice, lists), *(other[k] for k in rng.integers(2000, size=filler))]
        return " ".join(rng.permutation(words)).capitalize()

    papers = pd.DataFrame(
        {
            "title": [text(flag, 2, 6) for flag in relevant],
            "abstract": [text(flag, 12, 40) + "." for flag in relevant],
            "authors": [text(flag, 0, 3).title().replace(" ", "; ") for flag in relevant],
            "year": rng.integers(1995, 2025, 600),
        }
    )
    sample = rng.permutation(600) < 300
    files = {
        "first.csv": papers[:400],
        "second.csv": papers[300:].assign(title=papers["title"].str.upper() + "."),
        "included.csv": papers[sample & relevant],
        "excluded.csv": papers[sample & ~relevant],
    }
    for name, table in files.items():
        table.to_csv(folder / name, index=False)
    first, second, included, excluded = (folder / name for name in files)
    return read([first, second]) + read([included], True) + read([excluded], False)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    files = {"type": Path, "nargs": "*", "default": []}
    parser.add_argument("exports", **files, help="the databases' export files")
    parser.add_argument("--included", **files, help="papers that you found relevant")
    parser.add_argument("--excluded", **files, help="papers that you found irrelevant")
    parser.add_argument("--topic", help="words that describe what is relevant")
    parser.add_argument("--recall", type=float, help="the target of the two below; default: 0.95")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--rounds", type=Path, help="screen in rounds, which this folder keeps")
    way.add_argument(
        "--random-sample",
        action="store_true",
        help="the screened papers were drawn at random from the exports, so mark a cut-off",
    )
    parser.add_argument("--batch-size", type=int, default=25, help="the papers in a round")
    parser.add_argument("--output", type=Path, help="default: reading_list.csv; or .xlsx or .ris")
    options = parser.parse_args()
    if options.recall is None and (options.rounds or options.random_sample):
        options.recall = 0.95
    given = options.exports or options.included or options.excluded
    if options.rounds and (state := options.rounds / "state.lk").exists():
        if given or options.topic:
            parser.error(f"{options.rounds} has begun: leave out the files and topic to resume it")
        return next_round(screening.ActiveScreener.load(state), options)
    if options.rounds and not given:
        parser.error(f"there is no review in {options.rounds}: give the export files to begin one")

    if given:
        if not (options.included or options.topic or options.rounds):
            parser.error("give --included, --topic or --rounds")
        if options.random_sample and not (options.included and options.excluded):
            parser.error("--random-sample needs --included and --excluded")
        tables = read(options.exports) + read(options.included, True)
        tables += read(options.excluded, False)
    else:
        print("No files were given, so these papers are generated.")
        with tempfile.TemporaryDirectory() as folder:
            tables = stand_in(Path(folder))
        options.random_sample = True
        options.recall = 0.9 if options.recall is None else options.recall

    papers, labels = gather(tables)
    if options.rounds:
        return next_round(start(papers, labels, options.topic), options)
    options.output = options.output or (Path("reading_list.csv") if given else None)
    return reading_list(papers, labels, options)


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows console may lack a letter such as β
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main()
    except (lk.errors.LinkagekitError, OSError) as error:
        raise SystemExit(str(error)) from None
