"""The settings of an experiment, checked before any work begins."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from linkagekit._columns.declared import Fields
from linkagekit._columns.frames import require_columns
from linkagekit._stages.comparing import with_as_of
from linkagekit._stages.linking import check_whole_linker
from linkagekit._storage import PathLike
from linkagekit._support import check_choice, check_count, progress_bar, warn
from linkagekit._threads import threads_allowed, within_n_jobs
from linkagekit._values.as_of import Day
from linkagekit.blockers import Blocker
from linkagekit.classifiers import RandomForest, as_classifier
from linkagekit.comparators import as_comparator, classic
from linkagekit.errors import InputError, SettingWarning
from linkagekit.experiments._columns import RESERVED
from linkagekit.experiments._descriptions import (
    describe_linker,
    describe_tables,
    is_fitted,
    library_versions,
    shown,
)
from linkagekit.experiments._factors import (
    Draw,
    Levels,
    check_all_used,
    check_factors,
    check_profile,
    column_list,
    cross,
    listed,
)
from linkagekit.experiments._folder import Folder
from linkagekit.experiments._grid import Grid
from linkagekit.experiments._hard_pairs import scope_columns
from linkagekit.experiments._linker_cells import linker_for
from linkagekit.experiments._own_measures import Outcome
from linkagekit.experiments._pair_cells import PairDesign
from linkagekit.experiments._results import Results
from linkagekit.experiments._source import Clean, Source
from linkagekit.metrics import true_pairs
from linkagekit.records import PreparedTable

_FOR_CLASSIFIERS = ("train_sizes", "split", "scope", "ratio", "max_hard_pairs")
_EXTENSIBLE = ("rates", "factors", "train_sizes", "repeats")


def _named(parts: Any, name: str) -> dict[str, Any]:
    if not isinstance(parts, Mapping) or not parts or not all(isinstance(k, str) for k in parts):
        raise InputError(f"{name}s must be a dict that names each, as in {{'mine': ...}}.")
    return dict(parts)


@dataclass(eq=False)
class Experiment:
    """Damage tables under crossed conditions, and measure classifiers or whole linkers on them.

    Classifiers are trained and tested on hard pairs. Linkers run on the whole tables, and are
    scored against every true pair. :doc:`/experiments` describes the designs.

    Parameters
    ----------
    left, right
        The tables; ``left`` alone for de-duplication. ``left`` may be a function that makes them,
        which is given the factors that it names, and a new ``seed`` in each repeat.
    entity
        The column that holds the truth: equal values match. No part ever sees it.
    rates
        The shares of records to damage. In a dict that names them, each may also be a Series with
        a rate for each record, or a function of the table that gives one.
    factors
        A dict from each further factor to its levels: a list, or a dict that names them. Those
        built in are ``data``, ``size``, ``overlap``, ``fields``, ``profile``, ``damaged``,
        ``side``, ``train_rate`` and ``labels``.
    train_sizes
        The numbers of training pairs. Each set contains the smaller ones.
    classifiers
        A dict of named classifiers; by default, a random forest.
    features
        A comparator, a list of them, or a dict of such named sets; by default, ``classic()``.
    linkers
        A dict of named linkers, in place of classifiers and features.
    by
        A column of the left table. Every measure is also taken in each of its groups.
    measures
        A dict of named functions, each from an :class:`Outcome` to a number or a dict of numbers.
    withhold
        Columns that no linker or classifier sees, such as the outcome of a regression.
    split
        ``"entity"`` keeps the pairs of a left record's entity on one side of the split;
        ``"pair"`` deals them out singly.
    repeats
        How often to redraw the damage, the pairs, the fits, and any generated or sampled tables.
    seed
        With the rate and the repeat, it seeds every part that has no seed of its own.
    profile, as_of
        As for :func:`~linkagekit.corruptors.corrupt`. ``as_of`` also reaches ``classic()`` and
        ``contextual()``, unless they have their own.
    fields
        The kind of each column, if it shouldn't be inferred. A linker's derived fields will do.
    blocker, scope, ratio
        As for :func:`hard_pairs`.
    max_hard_pairs
        The most hard pairs to use in one draw: 10 parts for training to 17 for testing.
    n_jobs
        The number of worker processes; -1 is one for each core.
    progress
        Show a bar if the work takes long.
    """

    left: Any = field(default=None, repr=False)
    right: Any = field(default=None, repr=False)
    _: KW_ONLY
    entity: str
    rates: Sequence[float] | Mapping[Any, Any] = (0, 0.3, 0.6)
    factors: Mapping[str, Any] | None = None
    train_sizes: Sequence[int] = (1000,)
    classifiers: Mapping[str, Any] | None = None
    features: Any = None
    linkers: Mapping[str, Any] | None = None
    by: str | None = None
    measures: Mapping[str, Callable[[Outcome], Any]] | None = None
    withhold: str | Sequence[str] | None = None
    split: str = "entity"
    repeats: int = 1
    seed: int = 0
    profile: Iterable[Any] | Callable[..., Any] | None = None
    as_of: Day | None = None
    fields: Fields | None = None
    blocker: Blocker | Sequence[Blocker] | None = None
    scope: str | None = None
    ratio: int = 4
    max_hard_pairs: int = 27_000
    n_jobs: int | None = -1
    progress: bool = True

    def _source(self, factors: Mapping[str, Levels]) -> Source:
        if ("data" in factors) != (self.left is None) or (self.left is None) > (self.right is None):
            raise InputError("Give the tables once: as left and right, or as the factor data.")
        if "profile" in factors and self.profile is not None:
            raise InputError("Give the profile once: as profile=, or as a factor.")
        if callable(self.left) and self.right is not None:
            raise InputError("A function makes all the tables. Leave out right.")
        if self.by is not None and not isinstance(self.by, str | int):
            raise InputError("by must name one column of the left table. Add one for the groups.")
        return Source(
            self.left if self.right is None else (self.left, self.right),
            self.entity,
            self.fields,
            column_list(self.withhold, "withhold") if self.withhold else [],
            self.by,
            self.linkers is not None,
            check_profile(self.profile),
            self.as_of,
            check_count(self.seed, "seed", 0),
        )

    def _design(self) -> PairDesign:
        check_choice(self.split, "split", ["entity", "pair"])
        sets = classic() if self.features is None else self.features
        if not isinstance(sets, Mapping):
            short = repr(sets).partition("(")[0]
            sets = {short if short in ("classic", "contextual") else "custom": sets}
        features = {k: as_comparator(v) for k, v in _named(sets, "feature set").items()}
        if self.as_of is not None:
            features = {k: with_as_of(v, self.as_of) for k, v in features.items()}
        ratio = check_count(self.ratio, "ratio")
        size = check_count(self.max_hard_pairs, "max_hard_pairs")
        return PairDesign(features, self.blocker, self.scope, ratio, size, self.split)

    def _classifiers(self, factors: Mapping[str, Levels]) -> dict[str, Any]:
        if "labels" in factors:
            raise InputError("The factor labels is for linkers. For classifiers, use train_sizes=.")
        if "train_rate" in factors and self.split != "entity":
            raise InputError("With train_rate, the split is by entity. Leave out split=.")
        given = {"forest": RandomForest()} if self.classifiers is None else self.classifiers
        return {k: as_classifier(v) for k, v in _named(given, "classifier").items()}

    def _linkers(self) -> dict[str, Any]:
        if any(part is not None for part in (self.classifiers, self.features, self.blocker)):
            raise InputError(
                "A linker has its own blocker, features and classifier. Pass them to it."
            )
        unused = [
            k for k in _FOR_CLASSIFIERS if repr(getattr(self, k)) != repr(vars(Experiment)[k])
        ]
        if unused:
            warn(
                SettingWarning,
                f"Linkers run on the whole tables, so these were not used: {', '.join(unused)}. "
                "To give linkers labels, pass factors={'labels': [200]}.",
            )
        return _named(self.linkers, "linker")

    def _measures(self, factors: Mapping[str, Levels]) -> dict[str, Any]:
        measures = {} if self.measures is None else _named(self.measures, "measure")
        for name, measure in measures.items():
            if not callable(measure):
                raise InputError(f"The measure {name!r} must be a function of an Outcome.")
            if name in RESERVED or name in factors:
                raise InputError(
                    f"The results have a column {name!r} already. Rename that measure."
                )
        return measures

    def _check_tables(self, clean: Clean, draw: Draw) -> None:
        entities = [table[self.entity] for table in clean.tables]
        if len(entities) == 2:
            if draw.values.get("overlap") != 0 and not len(true_pairs(*entities)):
                raise InputError(f"No {self.entity!r} occurs in both tables. Check entity=.")
        elif draw.values.get("profile", self.profile) is None and not len(true_pairs(entities[0])):
            raise InputError(
                f"No {self.entity!r} occurs twice in the table. Give a profile= that adds "
                "duplicates, or make two tables with datasets.split()."
            )
        if self.linkers is None:
            for table in clean.tables:
                require_columns(table, scope_columns(self.scope))
            if self.scope in (
                self.entity,
                *column_list(self.withhold or [self.entity], "withhold"),
            ):
                raise InputError(f"{self.scope!r} holds the truth, or is withheld. Change scope=.")
        for linker in (self.linkers or {}).values():
            check_whole_linker(linker_for(linker, draw), len(entities) == 1)

    @within_n_jobs
    def run(self, folder: PathLike | None = None, *, client: Any = None) -> Results:
        """Run every cell of the grid.

        Parameters
        ----------
        folder
            Where to keep finished cells. Running again computes only those that are missing, so
            levels, repeats and methods may be added. Any other change is refused.
        client
            A ``dask.distributed.Client``, to run the cells on its workers.
        """
        factors = check_factors(self.factors, self.rates)
        draws = cross(factors, check_count(self.repeats, "repeats"))
        source, measures, versions = (
            self._source(factors),
            self._measures(factors),
            library_versions(),
        )
        settings = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        settings |= {"profile": source.profile, "withhold": source.withhold or None}
        unused = ["n_jobs", "progress"]
        if self.linkers is None:
            given = listed(self.train_sizes, "train_sizes")
            sizes = list(dict.fromkeys(check_count(n, "A train size") for n in given))
            parts, design = self._classifiers(factors), self._design()
            methods = {"classifiers": parts, "features": design.features}
            described = {f"{k} (features)": shown(v) for k, v in design.features.items()}
            described |= {name: shown(part) for name, part in parts.items()}
            cells = len(sizes) * len(parts) * len(design.features)
        else:
            parts = self._linkers()
            methods, cells = {"linkers": parts}, len(parts)
            unused += _FOR_CLASSIFIERS
        levels = [value for own in factors.values() for value in own.values()]
        check_all_used(factors, [self.left, self.profile, *levels, *(self.linkers or {}).values()])
        if fitted := [name for name, part in parts.items() if is_fitted(part)]:
            warn(
                SettingWarning,
                f"Every cell fits a fresh copy, so the earlier fit of {fitted} was not used. To "
                "fit at one rate and test at another, pass factors={'train_rate': [0.1]}.",
            )
        cleans = []
        for draw in draws[:: len(factors["rate"]) * self.repeats]:
            self._check_tables(clean := source.clean(draw), draw)
            cleans.append(([*map(len, clean.tables)], clean.fields[0]))
        if self.linkers is not None:
            within = len(cleans[0][0]) == 1
            described = {name: describe_linker(part, within) for name, part in parts.items()}

        settings = {k: v for k, v in (settings | methods).items() if k not in unused}
        store = None if folder is None else _folder(folder, settings, factors, methods, versions)
        with progress_bar(len(draws) * cells, "Experiment", self.progress, "model") as bar:
            grid = Grid(source, draws, measures, store, threads_allowed(), client, bar)
            if self.linkers is None:
                frames = grid.of_classifiers(design, sizes, parts)
            else:
                frames = grid.of_linkers(parts)
        texts = {name: shown(value) for name, value in settings.items()} | describe_tables(cleans)
        return Results(**frames, methods=described, settings=texts, versions=versions)


def _folder(
    path: PathLike,
    settings: Mapping[str, Any],
    factors: Mapping[str, Levels],
    methods: Mapping[str, Mapping[str, Any]],
    versions: Mapping[str, str],
) -> Folder:
    shared = {k: v for k, v in settings.items() if k not in (*_EXTENSIBLE, *methods)}
    for side in ("left", "right"):
        if shared[side] is not None and not callable(shared[side]):
            shared[side] = PreparedTable.of(shared[side], f"{side} table").frame
    named = dict(methods)
    for name, levels in factors.items():  # a level that is its own label can't change unseen
        if own := {label: value for label, value in levels.items() if label is not value}:
            named[f"the factor {name}"] = own
    return Folder(path, shared, named, versions)
