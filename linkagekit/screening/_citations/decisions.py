"""Screening decisions: as callers pass them, and as our files hold them."""

import re
from typing import Any

import pandas as pd

from linkagekit._support import warn
from linkagekit.errors import DataWarning, FileFormatError, InputError
from linkagekit.screening._answers import BLANK, EXCLUDE, INCLUDE, UNSURE, decision, meaning
from linkagekit.screening._citations.citation import members
from linkagekit.screening._citations.tables import columns_named

DECISION = "decision"
_BOOLEANS = {INCLUDE: True, EXCLUDE: False, BLANK: None}
# Reference managers keep keywords, and can filter by them; they drop tags that they don't know.
KEYWORDS = {answer: f"linkagekit:{answer}" for answer in (INCLUDE, EXCLUDE)}
VERSION = 1
FORMAT = f"linkagekit citations {VERSION}"
FORMAT_COLUMN = "linkagekit_format"
_FORMAT = re.compile(r"linkagekit citations (\d{1,9})")


def is_ours(mark: str, name: str) -> bool:
    """Tell whether a text holds the mark of our files, and refuse that of a later release."""
    versions = [int(version) for version in _FORMAT.findall(mark)]
    if max(versions, default=0) > VERSION:
        raise FileFormatError(
            f"{name} has version {max(versions)} of the citation format, and this release reads "
            f"up to {VERSION}. Upgrade linkagekit."
        )
    return bool(versions)


def on_papers(values: Any, ids: pd.Index, name: str) -> pd.Series:
    """Check a Series on paper ids, and give it in the papers' order, missing where it has none."""
    if not isinstance(values, pd.Series):
        raise InputError(
            f"{name} must be a Series on the papers' ids, not a {type(values).__name__}. Use "
            "pd.Series(values, index=papers.index)."
        )
    if not values.index.is_unique:
        repeated = values.index[values.index.duplicated()].tolist()[0]
        raise InputError(f"{name} gives the id {repeated!r} more than once. Keep one value each.")
    if len(unknown := values.dropna().index.difference(ids, sort=False)):
        raise InputError(
            f"{name} has {len(unknown):,} ids that are not among the papers, such as "
            f"{unknown.tolist()[0]!r}. If you left papers out, pass {name}.reindex(papers.index)."
        )
    return values.astype(object).reindex(ids)


def as_decisions(decisions: Any, ids: pd.Index) -> pd.Series:
    """Give each paper's answer, which is blank where it has none."""
    values = on_papers(decisions, ids, "decisions")
    answers = [decision(value, f"on paper {id!r}") for id, value in values.items()]
    return pd.Series(answers, ids, object, DECISION)


def own_decisions(table: pd.DataFrame, name: str) -> pd.Series | None:
    """Give the answers in a table's own column, under its header, if that is what it holds."""
    for header in columns_named(table, DECISION)[:1]:
        answers = pd.Series(map(meaning, table[header]), table.index, object, header)
        if not answers.hasnans:
            return answers
        warn(
            DataWarning,
            f"The column {header!r} of {name} was left as text, as it holds "
            f"{table[header][answers.isna()].tolist()[0]!r}. To have it read as decisions, use "
            "include, exclude, unsure and blanks.",
        )
    return None


def from_keywords(papers: pd.DataFrame, name: str, *, expected: bool) -> pd.DataFrame:
    """Move our keywords to a column of decisions, if there are any or they are ``expected``."""
    marked = papers["keywords"].str.contains("linkagekit:", case=False, regex=False).any()
    if DECISION in papers or not (marked or expected):
        return papers
    meanings = {keyword: _BOOLEANS[answer] for answer, keyword in KEYWORDS.items()}
    lists = list(map(members, papers["keywords"]))
    found = [{meanings[k] for k in map(str.lower, own) if k in meanings} for own in lists]
    if both := sum(len(own) > 1 for own in found):
        warn(
            DataWarning,
            f"{name} has citations with the keywords of both decisions: {both:,}. They count as "
            "unread.",
        )
    others = ["; ".join(k for k in own if k.lower() not in meanings) for own in lists]
    decisions = [own.pop() if len(own) == 1 else None for own in found]
    return papers.assign(
        keywords=pd.Series(others, papers.index, object),
        **{DECISION: pd.Series(decisions, papers.index, "boolean")},
    )


def from_words(papers: pd.DataFrame, name: str) -> pd.DataFrame:
    """Read the decisions in a table of ours: as booleans, unless that would lose an "unsure"."""
    if (answers := own_decisions(papers, name)) is None:
        return papers
    if (answers == UNSURE).any():
        return papers.assign(**{DECISION: answers.where(answers != BLANK, None)})
    return papers.assign(**{DECISION: pd.array([_BOOLEANS[a] for a in answers], "boolean")})
