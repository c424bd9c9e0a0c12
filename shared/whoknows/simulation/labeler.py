"""A simulated labeler: a profile of parts, and the answers that follow from it.

The parts cover Calma and Sick, "Simulation of annotators for active learning" (2017). Every
opinion is formed before the first question, so that all strategies meet the same crowd.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from whoknows.domain.doubt import Doubt
from whoknows.domain.responses import Response
from whoknows.learning.arrays import NONE, Bools, Floats, Ints
from whoknows.simulation.faults import Fault
from whoknows.simulation.kinds import SIMULATED, Leaning
from whoknows.simulation.labeler_model import FeatureAccess, Model, Training, form_opinions
from whoknows.simulation.parts import Amount, Opinions, Part, Share, draw
from whoknows.simulation.regions import Clusterings, Region
from whoknows.simulation.task import Task

Form = Literal["confidence", "probabilities", "difficulty", "comparison", "none"]


class ConfidenceStyle(Part):
    """How a labeler states doubt."""

    form: Form = "confidence"
    sure_from: Share = 0.9
    """The confidence from which a labeler without a region is sure."""
    blank_below: Share = 0
    """The confidence below which it does not even guess."""
    admits: bool = True
    """If false, it gives a label every time, says that it is sure, and states nothing else."""


class Fatigue(Part):
    """Slips that grow more frequent with each answer, up to `rate` after `after` answers."""

    rate: Amount
    after: int = Field(default=100, ge=1)


class Reply(NamedTuple):
    label: int
    """The answer's code, or NONE for a plain "I don't know"."""
    sure: bool
    doubt: Doubt | None = None

    @property
    def response(self) -> Response:
        return Response(None if self.label == NONE else self.label, self.sure, self.doubt)


class Earlier(NamedTuple):
    """A labeler's last answer that had a label."""

    ordinal: int
    item: int


@dataclass(frozen=True)
class SimulatedLabeler:
    """What one labeler would say of each item of the pool."""

    name: str
    label: Ints
    sure: Bools
    proba: Floats | None = None
    """Only of a choice."""
    form: Form = "none"
    price: float = 1.0
    expertise: Bools | None = None
    """Its region, if it has one."""
    skips: Bools | None = None
    tired_after: Floats | None = None
    """For each item, the number of answers after which it gives `tired_label` instead."""
    tired_label: Ints | None = None
    confidence: Floats | None = None
    others: tuple["SimulatedLabeler", ...] = ()
    """The same labeler, on each further question."""

    def respond(
        self, item: int, answered: int = 0, earlier: Earlier | None = None
    ) -> list[Response] | None:
        """Its `reply` to each question."""
        replies = [part.reply(item, answered, earlier) for part in (self, *self.others)]
        return [reply.response for reply in replies if reply] if replies[0] else None

    def reply(self, item: int, answered: int = 0, earlier: Earlier | None = None) -> Reply | None:
        """Its answer after `answered` others, or None if it skips the item."""
        if self.skips is not None and self.skips[item]:
            return None
        label, sure = int(self.label[item]), bool(self.sure[item])
        if label == NONE:
            return Reply(NONE, sure=False)
        given = label
        if self.tired_after is not None and self.tired_label is not None:
            given = int(self.tired_label[item]) if answered > self.tired_after[item] else label
        return Reply(given, sure, self._doubt(item, given, earlier))

    def _doubt(self, item: int, given: int, earlier: Earlier | None) -> Doubt | None:
        if self.confidence is None or self.form == "none":
            return None
        confidence = min(float(self.confidence[item]), 1.0)
        match self.form:
            case "probabilities" if self.proba is not None:
                proba, own = self.proba[item].clip(0, 1), self.label[item]
                proba[[own, given]] = proba[[given, own]]
                return Doubt(probabilities=list(enumerate(proba.tolist())))
            case "difficulty" if self.proba is not None:
                return Doubt(difficulty=min(1, (1 - confidence) / (1 - 1 / self.proba.shape[1])))
            case "comparison" if earlier is None:
                return None
            case "comparison" if earlier:
                if confidence < self.confidence[earlier.item]:
                    return Doubt(harder_than=earlier.ordinal)
                return Doubt(easier_than=earlier.ordinal)
        return Doubt(confidence=confidence)


class Profile(Part):
    """One kind of labeler. With no part given, it is omniscient."""

    name: str = Field(default="labeler", min_length=1, max_length=100)
    count: int = Field(default=1, ge=1, le=1000)
    price: float = Field(default=1, ge=0)
    training: Training = Training()
    sight: FeatureAccess = FeatureAccess()
    model: Model = Model()
    region: Region | None = None
    faults: tuple[Fault, ...] = ()
    leaning: Leaning = Leaning()
    doubt: ConfidenceStyle = ConfidenceStyle()
    skips: Amount = 0
    fatigue: Fatigue | None = None

    @model_validator(mode="after")
    def _has_a_model_to_train(self) -> Self:
        if not self.model.learns and (self.training, self.sight) != (Training(), FeatureAccess()):
            raise ValueError(
                f"training and sight need a classifier as model.kind, not {self.model.kind!r}"
            )
        return self

    def build(self, task: Task, clusterings: Clusterings, place: int) -> SimulatedLabeler:
        """The labeler of this kind at one place of a crowd."""
        first, *others = (
            self._on(part, clusterings, place, at) for at, part in enumerate(task.parts)
        )
        # It skips an item as a whole, and compares only by its first question.
        form = "confidence" if first.form == "comparison" else first.form
        return replace(first, others=tuple(replace(o, skips=None, form=form) for o in others))

    def _on(
        self, task: Task, clusterings: Clusterings, place: int, question: int
    ) -> SimulatedLabeler:
        # A generator for each part, so that changing one part leaves the others' draws alone.
        # Its region is the same for all questions.
        where, *own = np.random.default_rng([clusterings.seed, place]).spawn(6 + 5 * question)
        thinking, outside, faulty, habits, leaning = own[-5:]
        pool = task.pool
        inside, blank = np.ones(len(pool), bool), np.zeros(len(pool), bool)
        if self.region:
            inside = self.region.locate(clusterings, place, where)
        opinions = form_opinions(task, self.training, self.sight, self.model, inside, thinking)
        if self.region:
            opinions, blank = self.region.apply(opinions, inside, pool.truth, outside)
        for fault in self.faults:
            opinions = fault.apply(opinions, pool, faulty)

        skips = habits.random(len(pool)) < draw(self.skips, habits)
        tired_after, tired = self._tired_after(opinions, habits), opinions.others(habits)
        said = SIMULATED[pool.question.kind].say(opinions, pool, self.leaning, leaning)
        sure = inside if self.region else said.confidence >= self.doubt.sure_from
        blank = ~sure & (blank | (said.confidence < self.doubt.blank_below))
        admits = self.doubt.admits
        return SimulatedLabeler(
            name=f"{self.name}-{place + 1}",
            label=np.where(blank & admits, NONE, said.code),
            sure=sure | (not admits),
            proba=said.proba,
            form=self.doubt.form if admits else "none",
            price=self.price,
            expertise=inside if self.region else None,
            skips=skips,
            tired_after=tired_after,
            tired_label=pool.codes[tired],
            confidence=said.confidence,
        )

    def _tired_after(self, opinions: Opinions, rng: np.random.Generator) -> Floats | None:
        if self.fatigue is None:
            return None
        n_items = len(opinions.label)
        at_risk = rng.random(n_items) < draw(self.fatigue.rate, rng)
        return np.where(at_risk, rng.uniform(0, self.fatigue.after, n_items), np.inf)
