"""Gathering the answers of any number of sheets."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd

from linkagekit._files.sheets import reading_options
from linkagekit._pairs.ids import DEDUPE_NAMES, LINK_NAMES, is_dedupe, pair_index
from linkagekit._pairs.sets import shared_keys
from linkagekit._storage import PathLike
from linkagekit._support import Ints, warn
from linkagekit.errors import DataWarning, InputError
from linkagekit.review._cluster_set import ClusterSet
from linkagekit.review._decisions import Decisions
from linkagekit.review._queue import SAMPLE
from linkagekit.review._review_set import ReviewSet
from linkagekit.review._sheets.gathering import gather, latest

_ANSWER = ["decision", "reviewer", "reason", "note", "file", "row"]


def _coded(ids: list[Hashable]) -> tuple[list[int], pd.Index]:
    """Factorize. With a lone surrogate, pandas confuses texts, and Arrow refuses them."""
    places: dict[Hashable, int] = {}
    codes = [places.setdefault(id, len(places)) for id in ids]
    try:
        return codes, pd.Index([*places])
    except UnicodeEncodeError:
        return codes, pd.Index([*places], dtype=object)


def _pairs(rows: pd.DataFrame, review: ReviewSet | ClusterSet | None) -> pd.MultiIndex:
    kinds = {token.dedupe for token in rows["token"]}
    kinds |= set() if review is None else {is_dedupe(review.pairs)}
    if len(kinds) > 1:
        raise InputError(
            "Some of these pairs link two tables and others lie within one, so they come from "
            "different jobs. Read each job's files on their own."
        )
    sides = [token.left for token in rows["token"]], [token.right for token in rows["token"]]
    codes, levels = zip(*map(_coded, sides), strict=True)
    return pd.MultiIndex(levels, codes, names=DEDUPE_NAMES if True in kinds else LINK_NAMES)


def _sent(
    pairs: pd.MultiIndex, rows: pd.DataFrame, review: ReviewSet | ClusterSet | None
) -> tuple[pd.Series, Ints]:
    """Return the reason for each pair that was sent out, and each row's place there or -1."""
    keys, wanted, _ = shared_keys(
        pairs, pairs if review is None else review.pairs, is_dedupe(pairs)
    )
    if review is not None:
        return review._reasons, pd.Index(wanted).get_indexer(pd.Index(keys, copy=False))
    places = pd.factorize(keys)[0]
    reasons = np.array([token.reason for token in rows["token"]], dtype=object)
    first = np.unique(places, return_index=True)[1]
    sent = pd.Series(reasons[first], index=pairs[first])
    sent.iloc[places[reasons == SAMPLE]] = SAMPLE
    return sent, places


def _report_changes(rows: pd.DataFrame) -> None:
    """Warn where a reviewer's retreat gives way to their own answer, which may be the older."""
    withdrawn = (rows["decision"] == "") & (rows["answered"] > 0)
    definite = rows["entry"][rows["decision"].isin(["match", "non-match"])]
    retreats = rows[withdrawn | (rows["decision"] == "unsure")]
    if len(changed := retreats[retreats["entry"].isin(definite)]):
        first = changed.iloc[0]
        warn(
            DataWarning,
            f"On {changed['place'].nunique():,} of the pairs, one reviewer gave a definite answer "
            f"and also 'unsure' or an undo, first in row {first['row']} of {first['file']!r}. "
            "These files don't say which came later, so the definite one counts. Read only each "
            "reviewer's last file.",
        )


def _report(decisions: Decisions) -> None:
    if len(unknown := decisions.unknown):
        first = unknown.iloc[0]
        warn(
            DataWarning,
            f"{len(unknown):,} of the answers were left out, first in row {first['row']} of "
            f"{first['file']!r}: {first['problem']}. They are listed in .unknown.",
        )
    if len(conflicts := decisions.conflicts):
        warn(
            DataWarning,
            f"{conflicts.index.nunique():,} of the pairs, such as {conflicts.index.tolist()[0]!r}, "
            "were called both a match and a non-match, and count as unsure. See .conflicts, "
            "or send them to a third reviewer with review.conflicts(decisions).",
        )


def read_decisions(
    paths: PathLike | Iterable[PathLike] | Mapping[str, PathLike | Iterable[PathLike]],
    *,
    review: ReviewSet | ClusterSet | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> Decisions:
    """Read reviewers' answers from CSV files, Excel sheets and the files that the page saves.

    A sheet may be partly filled, sorted, cut down or saved in another format, as long as it keeps
    its columns ``decision`` and ``pair``. Conflicts and unknown pairs draw a warning. Of one
    reviewer's answers on the page, the latest counts, in whatever order the files are given.

    Parameters
    ----------
    paths
        A file, several, or a dict from reviewer to either. Without a dict, the reviewer is the one
        in the row, or else the only one named in the file, or else the file's name. A dict names
        whoever saved a file from the page, and not those whose answers they took over.
    review
        The set that was sent out. Answers on any other pair are then left out as unknown.
    encoding, separator, header_row, sheet
        As for :func:`~linkagekit.records.read_table`, and as seldom needed.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> people = pd.DataFrame({"name": ["Ann Lee", "Anne Lee"]}, index=["007", "1e5"])
    >>> scores = pd.Series({("007", "1e5"): 0.6})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "review.csv")
    ...     ReviewSet(scores, people, columns=["name"], pairs={"sample": scores}).write(path)
    ...     pd.read_csv(path).assign(decision="m").to_csv(path)
    ...     read_decisions(path, header_row=1).labels.to_dict()
    {('007', '1e5'): 'match'}
    """
    if review is not None and not isinstance(review, ReviewSet | ClusterSet):
        raise InputError(
            f"review must be a ReviewSet or a ClusterSet, not {type(review).__name__}."
        )
    every = gather(paths, reading_options(encoding, separator, header_row, sheet))
    rows = every[every["token"].notna()]
    sent, places = _sent(_pairs(rows, review), rows, review)

    def on_pairs(part: pd.DataFrame) -> pd.DataFrame:
        at = part["place"].to_numpy()
        return part.assign(reason=sent.to_numpy()[at]).set_axis(sent.index[at])[_ANSWER]

    rounds = [token.round for token in rows["token"]]
    known = rows.assign(place=places, round=rounds)[places >= 0].copy()
    # An entry is what one reviewer says of one pair, and may be in many files.
    known["entry"] = known.groupby(["place", "round", "reviewer"]).ngroup()
    known["decision"], old_answer = latest(known, "decision", "answered")
    known["note"], old_note = latest(known, "note", "noted")
    answers = known[~old_answer & (known["decision"] != "")]
    answers = answers.drop_duplicates(["entry", "decision"], keep="last")
    notes = known[~old_note & (known["note"] != "")].drop_duplicates(["entry", "note"], keep="last")
    lost = every.drop(rows.index[(rows["decision"] == "").to_numpy(dtype=bool) | (places >= 0)])
    problems = np.where(
        lost["token"].isna(),
        "its 'pair' is missing or damaged",
        "its pair is not in the review set",
    )
    pending = sent[~np.isin(np.arange(len(sent)), answers["place"])]
    decisions = Decisions(
        answers=on_pairs(answers),
        notes=on_pairs(notes),
        _rounds=answers["round"].to_numpy(dtype=np.int64),
        pending=pair_index(pending),
        _pending_in_sample=int((pending == SAMPLE).sum()),
        unknown=lost[["decision", "reviewer", "note", "file", "row"]]
        .assign(problem=problems)
        .reset_index(drop=True),
    )
    _report_changes(known[~old_answer])
    _report(decisions)
    return decisions
