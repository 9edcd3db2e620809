"""How Splink and recordlinkage are set up for each data set; peers.py runs them.

For each set, these were the best of a few attempts, judged against the truth. That favours the
peers, since linkagekit runs with no settings.

A rule lists the columns on which two records must be equal. A column's name may end in a
derivation: __soundex, __first3 for its first three characters, or __last3 for its last three.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    fields: dict  # each compared column, and the name of its comparison in peers.py
    blocking: list  # the rules that give both peers their candidates
    prior_rules: list  # Splink takes the pairs that meet one of these for matches,
    prior_recall: float  # and for this share of all the matches
    training: list  # the rule of each of Splink's rounds of expectation-maximisation


NAMES = {"first_name": "name", "last_name": "name"}
FULL_NAME = ["first_name", "last_name"]
SOUNDEX = ["first_name__soundex", "last_name__soundex"]

SETTINGS = {
    "voters": Settings(
        fields={
            **NAMES,
            "middle_name": "middle name",
            "suffix": "exact",
            "age": "later age",
            "sex": "exact",
            "race": "exact",
            "household": "exact",
        },
        blocking=[
            FULL_NAME,
            ["first_name", "middle_name"],
            ["last_name", "middle_name"],
            ["household"],
            SOUNDEX,
            ["first_name", "age"],
            ["last_name", "age"],
        ],
        prior_rules=[["first_name", "middle_name", "last_name"], [*FULL_NAME, "household"]],
        prior_recall=0.9,
        training=[FULL_NAME, ["middle_name", "household"]],
    ),
    "union_army": Settings(
        fields={
            **NAMES,
            "middle_name": "middle name",
            "birth_year": "year",
            "birth_place": "exact",
        },
        blocking=[
            ["last_name__soundex", "first_name__first1"],
            ["last_name", "birth_year"],
            ["first_name__soundex", "last_name__first2"],
            ["first_name__first1", "last_name__first1", "birth_year"],
        ],
        prior_rules=[[*FULL_NAME, "birth_year"]],
        prior_recall=0.4,
        training=[
            FULL_NAME,
            ["last_name", "birth_year", "birth_place"],
            ["first_name", "birth_year", "birth_place"],
        ],
    ),
    "ons_census": Settings(
        fields={
            **NAMES,
            "sex": "exact",
            "birth_date": "date",
            "address": "text",
            "postcode": "code",
        },
        blocking=[
            SOUNDEX,
            ["birth_date"],
            ["postcode", "first_name__first1"],
            ["postcode", "last_name__soundex"],
            ["postcode", "birth_year"],
            ["address", "last_name__first2"],
        ],
        prior_rules=[[*FULL_NAME, "birth_date"], ["birth_date", "postcode"]],
        prior_recall=0.9,
        training=[FULL_NAME, ["birth_date"]],
    ),
    # The venue is left out, as the two libraries never spell one alike.
    "dblp_acm": Settings(
        fields={"title": "text", "authors": "words", "year": "exact"},
        blocking=[
            ["title__first10"],
            ["title__last10"],
            ["authors__first10", "year"],
            ["authors__last10", "year"],
        ],
        prior_rules=[["title", "year"]],
        prior_recall=0.8,
        training=[["title"], ["authors"]],
    ),
    "historical": Settings(
        fields={
            **NAMES,
            "birth_date": "date",
            "postcode": "postcode",
            "birth_place": "exact",
            "sex": "exact",
            "occupation": "exact",
        },
        blocking=[
            FULL_NAME,
            SOUNDEX,
            ["last_name", "birth_date"],
            ["first_name", "birth_date"],
            ["postcode"],
            ["birth_date", "birth_place"],
            ["last_name", "birth_place"],
            ["first_name", "birth_place"],
            ["last_name", "occupation"],
        ],
        prior_rules=[
            [*FULL_NAME, "birth_date"],
            ["first_name__soundex", "last_name", "postcode"],
            ["birth_date", "postcode"],
        ],
        prior_recall=0.6,
        training=[FULL_NAME, ["birth_date"]],
    ),
    # The journal, year and issue are left out, as they would count the volume's evidence again.
    "citations": Settings(
        fields={"title": "text", "author": "text", "volume": "exact", "pages": "code"},
        blocking=[
            ["title__first10"],
            ["title__last10"],
            ["author__first10"],
            ["year", "volume"],
            ["pages"],
        ],
        prior_rules=[["title", "year"]],
        prior_recall=0.8,
        training=[["title"], ["author", "pages"]],
    ),
}
