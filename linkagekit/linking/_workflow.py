"""Fitting and linking, written once for every back end, from the stages' public protocols."""

from copy import copy, deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._columns.declared import check_fields
from linkagekit._pairs.evidence import NO_ANSWERS, Answers, refuted
from linkagekit._parts import check_part, clone_part
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.scoring import weigh
from linkagekit._stages.classifying import gives_weights, is_label_free
from linkagekit._stages.fitting import fit_stage
from linkagekit._support import check_count, check_share
from linkagekit._threads import within_n_jobs
from linkagekit.blockers import Automatic, as_blocker
from linkagekit.classifiers import LookAlike, as_classifier
from linkagekit.comparators import Levels, as_comparator
from linkagekit.errors import InputError
from linkagekit.linking._backend import Backend, Job
from linkagekit.linking._training import fit_label_free, fit_supervised
from linkagekit.resolvers import AverageLinkage, ManyToMany, Posterior

_REFITS, _NOISE = 2, "matches agree only by chance"


def _unfitted(settings: Settings, words: bool) -> Model:
    """Check the stages before any work, and fill in the defaults."""
    check_share(settings.min_score, "min_score")
    if settings.resolver is not None:
        check_part(settings.resolver, "resolve", "resolver")
    classifier = LookAlike() if settings.classifier is None else as_classifier(settings.classifier)
    posterior = settings.posterior
    if posterior is not None:
        check_part(posterior, "predict", "posterior")
        if not gives_weights(classifier):
            raise InputError(
                f"A posterior needs match weights, and {classifier!r} gives only probabilities. "
                "Leave out posterior=, or use LookAlike()."
            )
    return Model(
        check_fields(settings.fields),
        as_blocker(Automatic() if settings.blocker is None else settings.blocker),
        Levels(words=words and settings.classifier is None)
        if settings.comparator is None
        else as_comparator(settings.comparator),
        classifier,
        (posterior or Posterior()) if gives_weights(classifier) else None,
    )


def _in_force(settings: Settings) -> Settings:
    """Let a posterior's own ``compete`` and ``min_score`` hold for the whole linker."""
    found = copy(settings)
    for name in ("compete", "min_score"):
        ours, theirs = getattr(settings, name), getattr(settings.posterior, name, None)
        if theirs is not None:
            if ours not in (theirs, getattr(Settings, name)):
                raise InputError(
                    f"{name}={ours!r} conflicts with {settings.posterior!r}. Set it there alone."
                )
            setattr(found, name, theirs)
    return found


def as_set(model: Model, settings: Settings) -> Model:
    """Give the default posterior the linker's settings, which may change after a fit."""
    if settings.posterior is not None or not isinstance(model.posterior, Posterior):
        return model
    posterior = copy(model.posterior)
    posterior.compete, posterior.min_score = settings.compete, settings.min_score
    return replace(model, posterior=posterior)


def _fit_to(
    job: Job, model: Model, labels: Any, settings: Settings, seed: int
) -> tuple[Model, Answers]:
    tables, answers = job.tables, job.answers(labels, "labels")
    blocker = fit_stage(model.blocker, tables, seed)
    job.block(blocker)  # refuses a runaway block before any other work
    model = replace(
        model,
        fields=dict(tables.fields),
        alignment=job.alignment,
        blocker=blocker,
        comparator=fit_stage(model.comparator, tables, seed),
        classifier=clone_part(model.classifier, seed),
        posterior=clone_part(model.posterior, seed),
    )
    if is_label_free(model.classifier):
        fit_label_free(model, job.training(model, answers), tables.sizes, settings, seed)
    else:
        fit_supervised(model.classifier, job.training(model, answers))
    return model, answers


@within_n_jobs
def fit(
    settings: Settings, backend: Backend, labels: Any, to_be_taught: bool = False
) -> tuple[Model, Job]:
    """Fit every stage. The job that is returned can go on to link the same tables."""
    settings = _in_force(settings)
    seed = 0 if settings.seed is None else check_count(settings.seed, "seed", 0)
    # Only competition or labels can show what words are worth, and they are costly to compare.
    words = not backend.within or settings.source is not None or labels is not None or to_be_taught
    unfitted = as_set(_unfitted(settings, words), settings)
    job = backend.open(settings, unfitted, fitted=False)
    model, answers = _fit_to(job, unfitted, labels, settings, seed)
    # Noise has no weight, but it has taken a share of the blocking and of the words.
    for _ in range(_REFITS if settings.fields is None else 0):
        noise = [c for c in model.fields if str(c) in getattr(model.classifier, "noise_", ())]
        if not 0 < len(noise) < len(model.fields):
            break
        job = job.without(noise, _NOISE)
        model, answers = _fit_to(job, unfitted, labels, settings, seed)
    if not hasattr(model.classifier, "prior_"):  # its weights can't be set against its odds
        model = replace(model, posterior=None)
    if hasattr(model.posterior, "fit"):
        model.posterior.fit(model.classifier)
    if len(answers.i) and hasattr(model.posterior, "correct"):
        evidence = score(settings, model, job, NO_ANSWERS)
        model = taught(settings, model, job, evidence, answers)[0]
    return model, job


@within_n_jobs
def taught(
    settings: Settings,
    model: Model,
    job: Job,
    evidence: Any,
    labels: Answers,
    anew: bool = False,
) -> tuple[Model, Any]:
    """Correct a model by some labels; or, if they refute it, learn its weights anew from them.

    Also give the evidence that the correction applies to.
    """
    log_odds, explained = evidence.of_pairs(labels.i, labels.j)
    if anew or refuted(expit(log_odds), labels.matches):
        seed, settings = settings.seed or 0, _in_force(settings)
        model = replace(
            model,
            classifier=clone_part(model.classifier, seed),
            posterior=deepcopy(model.posterior),
        )
        fit_label_free(model, job.training(model, labels), job.tables.sizes, settings, seed, True)
        if hasattr(model.posterior, "fit"):
            model.posterior.fit(model.classifier)
        evidence = score(settings, model, job, NO_ANSWERS)
        log_odds, explained = evidence.of_pairs(labels.i, labels.j)
    # The posterior learns from the labelled pairs among those that its correction will apply to.
    posterior, kept = deepcopy(model.posterior), np.isfinite(log_odds)
    posterior.correct(explained, pd.Series(labels.matches[kept], explained.index))
    return replace(model, posterior=posterior, corrected=True), evidence


@within_n_jobs
def score(settings: Settings, model: Model, job: Job, decisions: Answers) -> Any:
    """Give the candidates that can matter, with their final log odds."""
    return weigh(settings, model, job.evidence(model, decisions))


@within_n_jobs
def reopen(settings: Settings, model: Model, backend: Backend) -> Job:
    """Open any tables for a fitted model."""
    check_share(settings.min_score, "min_score")
    job = backend.open(_in_force(settings), model, fitted=True)
    job.block(model.blocker)
    return job


@within_n_jobs
def run(
    settings: Settings, model: Model, job: Job, decisions: Any, set_aside: dict[str, str]
) -> Any:
    """Link or cluster a job's tables."""
    evidence = score(settings, model, job, job.answers(decisions, "decisions"))
    default = AverageLinkage() if job.tables.dedupe else ManyToMany()
    resolver = default if settings.resolver is None else settings.resolver
    return job.resolve(model, evidence, resolver, set_aside)
