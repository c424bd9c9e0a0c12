"""What holds whatever labelers do. These are greedy or careless, and their operator steps in.

test_scripts.py foretells every reply in a tiny project. This one is large enough to be abused.
"""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import numpy as np
import pytest
from msgspec import json
from tests.support import run_out

from whoknows.app import item_import, members, projects
from whoknows.app.access import as_operator
from whoknows.app.labeling import Labeling
from whoknows.domain import limits, tokens
from whoknows.domain.events import Answered
from whoknows.domain.items import Item
from whoknows.errors import Conflict, NotFound
from whoknows.learning.plan import Gold, GoldLists
from whoknows.schemas.answers import Answer
from whoknows.schemas.members import MemberChange, NewMember
from whoknows.schemas.projects import NewProject, ProjectChange
from whoknows.store import events, plans, work

# Gold was imported last, and few of it are dogs.
WORK, CATS, DOGS = range(200), range(200, 290), range(290, 300)
SHARE, FIRST_HELD = 0.125, 10


@dataclass
class Actor:
    id: str
    who: tokens.Credential
    version: str
    """Of the classes on its page, which it never reloads."""
    met: dict[int, str] = field(default_factory=dict)
    """Each item that it was given, and its latest query id."""
    held: set[int] = field(default_factory=set)
    skipped: set[int] = field(default_factory=set)
    answered: list[int] = field(default_factory=list)
    paused: bool = False
    in_time: int = 0
    undos: int = 0
    most_held: int = 0
    most_answered: int = 0


class Crowd:
    def __init__(self, quiet, labeling, wait, budget, seed):
        self.quiet, self.labeling, self.wait = quiet, labeling, wait
        self.rng = Random(seed)
        new = NewProject(name="greed", classes=["cat", "dog"], settings={"budget": budget})
        self.project = self.quiet.store.project(projects.create(self.quiet.store, new).id)
        items = [Item(str(n), "text") for n in WORK]
        for label, numbers in (("cat", CATS), ("dog", DOGS)):
            items += [Item(str(n), "text", label=label, gold=True) for n in numbers]
        with item_import.opened(self.project, [], str, 1) as adding:
            adding.stage(enumerate(items))
            adding.commit()
        lock = work.Lock.new(self.project, "plan")
        assert lock.take()
        plans.publish_gold(lock, Gold(seed, GoldLists(SHARE, [[*CATS], [*DOGS]]), {}))
        plans.publish(lock, "planned", self.access.state.counts.version, {}, open=len(WORK))
        lock.finish()

        hired = [members.add(self.project, NewMember(name=name)) for name in "abc"]
        version = self.access.state.labeling_version
        self.actors = [Actor(m.id, tokens.parse(m.token), version) for m in hired]
        self.budget = self.ceiling = budget
        self.paused, self.renames = False, 0

    @property
    def access(self):
        return as_operator(self.quiet.store, self.project.id)

    def call(self, step, actor, *args):
        reply = self.wait(getattr(self.labeling, step)(actor.who, *args))
        given = {int(json.decode(query.item)["id"]): query.id for query in reply.queries}
        actor.met |= given
        actor.held |= given.keys()
        actor.skipped -= given.keys()
        actor.most_held = max(actor.most_held, len(actor.held))
        return list(given)

    def give(self, actor, item):
        """A guess keeps its item open."""
        answer = Answer(label="cat", sure=False, version=actor.version)
        self.call("answer", actor, actor.met[item], answer, 0)
        actor.in_time += item in actor.held
        actor.held.discard(item)
        actor.skipped.discard(item)
        actor.answered.append(item)
        actor.most_answered = max(actor.most_answered, len(actor.answered))

    def skip(self, actor, item):
        self.call("skip", actor, actor.met[item], 0)
        actor.held.remove(item)
        actor.skipped.add(item)

    def may_work(self, actor):
        return not (self.paused or actor.paused)

    # Labelers.

    def work_honestly(self, actor):
        for _ in range(self.rng.randint(1, 15)):
            for item in self.call("lease", actor, 1):
                self.give(actor, item)

    def grab_everything(self, actor):
        self.call("lease", actor, limits.HELD)

    def skip_everything(self, actor):
        for _ in range(self.rng.randint(1, 4)):
            for item in self.call("lease", actor, limits.HELD):
                self.skip(actor, item)

    def let_leases_run_out(self, actor):
        for _ in range(self.rng.randint(1, 4)):
            self.grab_everything(actor)
            run_out(self.quiet, self.project)
            work.sweep(self.project, {})
            for each in self.actors:
                each.held = set()

    def answer_everything_it_ever_saw(self, actor):
        for item in sorted(actor.met.keys() - actor.answered):
            was_skipped = item in actor.skipped
            try:
                self.give(actor, item)
            except Conflict:
                assert item not in actor.held
            else:
                assert self.may_work(actor) or not was_skipped

    def undo_everything(self, actor):
        for item in actor.answered[:: self.rng.choice([1, -1])]:
            with suppress(Conflict):
                self.call("undo", actor, actor.met[item])
                assert self.may_work(actor)
                actor.answered.remove(item)
                actor.undos += 1

    def guess_ids(self, actor):
        n = self.actors.index(actor)
        other = self.actors[n - 1]
        plain = [f"{self.project.id}.{n}.{item}.0" for item in actor.met]
        for id in plain[:3] + list(other.met.values())[:3]:
            with suppress(NotFound):
                self.call("skip", actor, id, 0)
                raise AssertionError(f"{id} names a query")

    # The operator.

    def stop_or_resume(self):
        actor = self.rng.choice(self.actors)
        how = self.rng.choice(["paused", "excluded", "revoked"])
        if how == "revoked":
            members.revoke_token(self.access, actor.id)
            actor.who = tokens.parse(members.rotate_token(self.access, actor.id).token)
        else:
            actor.paused = not actor.paused
            change = {"paused": False, "excluded": False, how: actor.paused}
            members.change(self.access, actor.id, MemberChange(**change))
        actor.held = set()

    def pause_or_resume(self):
        self.paused = not self.paused
        projects.change(self.project, ProjectChange(paused=self.paused))

    def change_the_budget(self):
        self.budget = max(self.budget + self.rng.choice([-8, 5, 15]), 1)
        self.ceiling = max(self.ceiling, self.budget)
        status = projects.change(self.project, ProjectChange(settings={"budget": self.budget}))
        assert status.leases <= max(self.budget - status.spent, 0)

    def give_the_name_to_a_new_class(self):
        self.renames += 1
        projects.change_classes(
            self.project, None, lambda c: c.changing("cat", f"c{self.renames}", None)
        )
        projects.change_classes(self.project, None, lambda c: c.adding("cat", ""))

    # What must hold throughout.

    def leases_are_those_of_labelers_at_work_and_few(self):
        for n, actor in enumerate(self.actors):
            held = set(map(int, self.project.redis.lrange(self.project.key("held", n), 0, -1)))
            assert held <= actor.held  # A change of the project may have ended some.
            actor.held = held
            assert actor.most_held <= FIRST_HELD + actor.in_time + actor.undos

    def spend_passes_the_budget_by_no_more_than_was_held_at_once(self):
        counts = self.access.state.counts
        assert counts.answers == sum(len(actor.answered) for actor in self.actors)
        assert counts.spent / 10**6 <= self.ceiling + sum(a.most_held for a in self.actors)

    def only_recent_answers_are_undone(self):
        for actor in self.actors:
            assert len(actor.answered) >= actor.most_answered - limits.UNDO_DEPTH

    def ids_tell_nothing(self):
        assert all(re.fullmatch("[0-9a-f]{24}", i) for a in self.actors for i in a.met.values())

    def gold_has_its_share_and_its_classes_take_turns(self):
        for actor in self.actors:
            gold = Counter(item in DOGS for item in actor.met if item not in WORK)
            assert gold.total() > SHARE * len(actor.met) - 1
            assert abs(gold[True] - gold[False]) <= 1 or gold[True] == len(DOGS)

    def an_answer_keeps_the_class_that_its_labeler_saw(self):
        logged = events.read(self.project, 0, self.access.state.counts.position)
        assert not np.any([e.said for part in logged for e in part if isinstance(e, Answered)])


LABELERS_DO = (
    Crowd.work_honestly,
    Crowd.grab_everything,
    Crowd.skip_everything,
    Crowd.let_leases_run_out,
    Crowd.answer_everything_it_ever_saw,
    Crowd.undo_everything,
    Crowd.guess_ids,
)
THE_OPERATOR_DOES = (
    Crowd.stop_or_resume,
    Crowd.pause_or_resume,
    Crowd.change_the_budget,
    Crowd.give_the_name_to_a_new_class,
)


# Hypothesis leaves most rules out of each example, and an abuse takes several in a row.
@pytest.mark.parametrize(("seed", "budget"), list(enumerate([10, 10, 30, 30, 1000, 1000])))
def test_no_labeler_overspends_dodges_gold_or_blocks_others(quiet, seed, budget):
    with asyncio.Runner() as runner:
        labeling = Labeling(quiet.store)
        crowd = Crowd(quiet, labeling, runner.run, budget, seed)
        for _ in range(80):
            if crowd.rng.random() < 0.25:
                crowd.rng.choice(THE_OPERATOR_DOES)(crowd)
            else:
                crowd.rng.choice(LABELERS_DO)(crowd, crowd.rng.choice(crowd.actors))
            crowd.leases_are_those_of_labelers_at_work_and_few()
            crowd.spend_passes_the_budget_by_no_more_than_was_held_at_once()
            crowd.only_recent_answers_are_undone()
            crowd.ids_tell_nothing()
            crowd.gold_has_its_share_and_its_classes_take_turns()
        crowd.an_answer_keeps_the_class_that_its_labeler_saw()
        runner.run(labeling.close())
