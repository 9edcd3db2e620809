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
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import linkagekit as lk
from linkagekit import screening


def read(paths):
    return [screening.read_citations(path).assign(source=path.name) for path in paths]


def merge(exports, included, excluded):
    return screening.merge_citations(
        read(exports), included=read(included), excluded=read(excluded)
    )


def given(options, *names):
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def start(papers, labels, options):
    settings = {"batch_size": 25} | given(options, "topic", "recall", "confidence", "batch_size")
    screener = screening.ActiveScreener(papers, **settings)
    screener.teach(labels)
    return screener


def mark(papers, labels, options):
    targets = {"recall": 0.95, "confidence": 0.95} | given(options, "recall", "confidence")
    with warnings.catch_warnings(record=True, action="always") as reasons:
        ranked = screening.cut_off(papers, random_sample=labels, **targets)
    for reason in reasons:
        print(reason.message)
    count, recall = ranked["read"].sum(), targets["recall"]
    if ranked["read"].all():
        print("Every paper is marked to be read. To stop sooner, screen on with --rounds.")
    elif options.random_sample:
        print(
            f"If the screened papers are a whole random sample, reading the first {count:,} "
            f"brings recall to {recall} at {100 * targets['confidence']:g}% confidence."
        )
    else:
        print(
            f"The first {count:,} are marked to be read. That cut is only as good as the screened "
            "papers are a random sample. If you drew them at random, add --random-sample."
        )
    return ranked


def reading_list(papers, labels, options):
    print(screening.prisma_counts(papers, decisions=labels).to_string())
    if options.random_sample or given(options, "recall", "confidence"):
        ranked = mark(papers, labels, options)
    else:
        ranked = start(papers, labels, options).ranking.to_frame()
    if ranked.empty:
        raise SystemExit("Every paper is screened already. Give the export files too.")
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


def resume(options):
    screener = screening.ActiveScreener.load(options.rounds / "state.lk")
    for name, value in given(options, "recall", "confidence").items():
        if value != (chosen := getattr(screener.stopping(), name)):
            raise SystemExit(
                f"{options.rounds} began with --{name} {chosen}, and the stopping rule holds only "
                f"for targets that were chosen beforehand. Leave out --{name}."
            )
    if options.batch_size is not None:
        screener.batch_size = options.batch_size
    screener.read_sheets(options.rounds)
    return screener


def next_round(screener, options):
    folder = options.rounds
    folder.mkdir(parents=True, exist_ok=True)
    print(screening.prisma_counts(screener.papers, decisions=screener.labels).to_string())
    print(stopping := screener.stopping())
    if not stopping:
        sheet = screener.write_sheet(folder)
        again = f"--rounds {folder}" + (f" --output {options.output}" if options.output else "")
        print(f"Fill in the column 'decision' of {sheet}, and run again with {again}")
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
    return merge([first, second], [included], [excluded])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    files = {"type": Path, "nargs": "*", "default": []}
    parser.add_argument("exports", **files, help="the databases' export files")
    parser.add_argument("--included", **files, help="papers that you found relevant")
    parser.add_argument("--excluded", **files, help="papers that you found irrelevant")
    parser.add_argument("--topic", help="words that describe what is relevant")
    parser.add_argument("--recall", type=float, help="the target of a cut-off or of the rounds")
    parser.add_argument("--confidence", type=float, help="in that target; both default to 0.95")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--rounds", type=Path, help="screen in rounds, which this folder keeps")
    way.add_argument(
        "--random-sample",
        action="store_true",
        help="the screened papers were drawn at random from the exports, and all were decided",
    )
    parser.add_argument("--batch-size", type=int, help="the papers in a round; default: 25")
    parser.add_argument("--output", type=Path, help="default: reading_list.csv; or .xlsx or .ris")
    options = parser.parse_args()
    files = options.exports, options.included, options.excluded
    if options.rounds and (options.rounds / "state.lk").exists():
        if any(files) or options.topic:
            parser.error(f"{options.rounds} has begun: leave out the files and topic to resume it")
        return next_round(resume(options), options)

    if any(files):
        papers = merge(*files)
    elif options.rounds:
        parser.error(f"there is no review in {options.rounds}: give the export files to begin one")
    else:
        print("No files were given, so these papers are generated.")
        with tempfile.TemporaryDirectory() as folder:
            papers = stand_in(Path(folder))
        options.random_sample = True
        options.recall = 0.9 if options.recall is None else options.recall

    labels = papers.pop("decision").dropna()
    if options.rounds:
        return next_round(start(papers, labels, options), options)
    if not (options.topic or labels.eq("include").any()):
        parser.error("give --included, --topic or --rounds")
    options.output = options.output or (Path("reading_list.csv") if any(files) else None)
    return reading_list(papers, labels, options)


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows console may lack a letter such as β
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main()
    except (lk.errors.LinkagekitError, OSError) as error:
        raise SystemExit(str(error)) from None
