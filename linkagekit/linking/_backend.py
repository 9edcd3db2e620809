"""What the workflow asks of the place where the tables are held."""

from typing import Any, NamedTuple, Protocol

from linkagekit._pairs.candidates import Candidates
from linkagekit._pairs.evidence import NO_ANSWERS, Answers, Evidence
from linkagekit._pipeline.alignment.recipes import Alignment
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.scoring import Comparison
from linkagekit.blockers import Blocker
from linkagekit.records import Tables
from linkagekit.resolvers import Resolver


class Training(NamedTuple):
    """Some left rows with all their candidates, in memory, and the rows of any labelled pairs."""

    comparison: Comparison
    candidates: Candidates
    labels: Answers = NO_ANSWERS


class Job(Protocol):
    """Tables that a back end has opened, with their fields chosen."""

    @property
    def set_aside(self) -> dict[str, str]: ...

    @property
    def alignment(self) -> Alignment | None: ...

    @property
    def tables(self) -> Tables:
        """What the blocker and the comparator are fitted on."""

    def answers(self, answers: Any, name: str) -> Answers:
        """Find the rows of labelled or decided pairs."""

    def without(self, columns: list[str], reason: str) -> "Job":
        """Set some fields aside."""

    def block(self, blocker: Blocker) -> None:
        """Find a fitted blocker's candidates, or refuse them if they are too many."""

    def training(self, model: Model, labels: Answers = NO_ANSWERS) -> Training:
        """Bring enough of the candidates into memory to fit the classifier."""

    def evidence(self, model: Model, decisions: Answers) -> Evidence:
        """Offer all the candidates to the posterior."""

    def resolve(
        self, model: Model, evidence: Any, resolver: Resolver, set_aside: dict[str, str]
    ) -> Any:
        """Turn the evidence, with its final log odds, into a result."""


class Backend(Protocol):
    """A call's tables, and where they are to be linked."""

    within: bool

    def open(self, settings: Settings, model: Model, *, fitted: bool) -> Job:
        """Refuse the stages that can't run here, and only then read the tables."""
