"""The scripts against a plain model of what they promise, in any order and sometimes run twice."""

import asyncio
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from msgspec import json

from whoknows.app import item_import
from whoknows.app.labeling import Labeling
from whoknows.app.members import add as add_member
from whoknows.app.projects import create, delete
from whoknows.domain import tokens
from whoknows.domain.events import Answered, Undone
from whoknows.domain.items import Item
from whoknows.errors import Conflict
from whoknows.learning.plan import Choice
from whoknows.learning.snapshot import Purpose
from whoknows.schemas.answers import Answer
from whoknows.schemas.members import NewMember
from whoknows.schemas.projects import NewProject
from whoknows.store import events, plans, projects, work
from whoknows.store.connection import ProjectStore

ITEMS, GOLD, PRICES, MAX_HELD = range(5), 4, (1, 1, 2), 3
ANSWERS = [("cat", True), ("dog", True), ("cat", False), (None, False)]

labelers, twice, counts = st.integers(0, 2), st.booleans(), st.integers(0, 2)
choices = st.builds(Choice, st.integers(0, 3), st.sampled_from([Purpose.EXPLORE, Purpose.CHECK]))
queues = st.lists(choices | st.just(Choice(GOLD, Purpose.GOLD)), max_size=3)


class Stuttering(ProjectStore):
    def run(self, name, /, **args):
        super().run(name, **args)
        return super().run(name, **args)


@dataclass
class Query:
    id: str
    labeler: int
    item: int
    state: str = "held"
    answer: tuple | None = None
    over_budget: bool = False
    overdue: bool = False
    is_check: bool = False


class Machine(RuleBasedStateMachine):
    def __init__(self, store, labeling, wait):
        super().__init__()
        self.store, self.labeling, self.wait = store, labeling, wait

    @initialize(budget=st.sampled_from([100, 3, 6]))
    def begin(self, budget):
        terms = {"budget": budget, "max_held": MAX_HELD}
        new = NewProject(name="model", classes=["cat", "dog"], strategy="rand", settings=terms)
        self.project = Stuttering(self.store, create(self.store, new).id)
        self.project.redis.hset(self.project.key(), "open", 0)  # test_greed.py has gold's return.
        items = [Item(str(i), "text") for i in range(GOLD)]
        with item_import.opened(self.project, [], str, 1) as adding:
            adding.stage(enumerate([*items, Item(str(GOLD), "text", label="cat", gold=True)]))
            adding.commit()
        hired = [add_member(self.project, NewMember(name="x", price=p)) for p in PRICES]
        self.who = [tokens.parse(member.token) for member in hired]

        self.budget, self.closed, self.queues = budget, {GOLD}, [[], [], []]
        self.issued, self.latest, self.planning = [], {}, None
        self.position, self.changed, self.outdated = 1, dict.fromkeys(ITEMS, 0), True
        self.late, self.most_held = [0, 0, 0], [0, 0, 0]
        for labeler in range(3):
            self.lease(labeler, 1, False)

    def teardown(self):
        if hasattr(self, "project"):
            delete(ProjectStore(self.store, self.project.id))

    # What the model knows.

    def having(self, *states, labeler=None):
        queries = (q for q in self.latest.values() if q.state in states)
        return [q for q in queries if labeler in (None, q.labeler)]

    def items(self, *states, labeler=None):
        return {q.item for q in self.having(*states, labeler=labeler)}

    def affords(self, labeler, *states):
        return sum(PRICES[q.labeler] for q in self.having(*states)) + PRICES[labeler] <= self.budget

    def log(self, item):
        self.position += 1
        self.changed[item], self.outdated = self.position, True

    def give_back(self, query, state):
        if query.state == "held" and query.over_budget:
            self.late[query.labeler] = max(self.late[query.labeler] - 1, 0)
        query.state = state

    def expire(self):
        for query in self.having("held"):
            if query.overdue:
                self.give_back(query, "expired")
            self.outdated |= query.overdue and query.is_check

    def eligible(self, labeler):
        """What may come next: the queue's first, else any open one, else a skipped one.

        With each item goes whether it would be a check.
        """
        free = set(ITEMS) - self.items("held") - self.items("answered", labeler=labeler)
        new = free - self.items("skipped", labeler=labeler)
        while self.queues[labeler]:
            choice, position = self.queues[labeler].pop(0)
            if choice.purpose == Purpose.CHECK:
                met = self.items("held", "answered", "skipped", labeler=labeler)
                wanted = choice.item not in met and self.changed[choice.item] <= position
            else:
                is_open = choice.purpose == Purpose.GOLD or choice.item not in self.closed
                wanted = choice.item in new and is_open
            if wanted:
                return {choice.item: choice.purpose == Purpose.CHECK}
        checks = {q.item: True for q in self.having("skipped", labeler=labeler) if q.is_check}
        unseen = dict.fromkeys(new - self.closed, False)
        return unseen or dict.fromkeys(free - self.closed, False) | checks

    def why_nothing(self, labeler):
        if not self.affords(labeler, "answered", "held"):
            return "leased" if self.affords(labeler, "answered") else "done"
        if self.items("held") - self.closed - self.items("answered", labeler=labeler):
            return "leased"
        guesses = any(q.answer == ("cat", False) for q in self.having("answered"))
        return "learning" if self.outdated or guesses else "done"

    def note(self, labeler, served, **more):
        query = Query(served.id, labeler, int(json.decode(served.item)["id"]), **more)
        earlier = self.latest.pop((labeler, query.item), None)
        if earlier and earlier.state == "expired":
            assert query.id == earlier.id
        else:
            assert query.id not in [q.id for q in self.issued]
        self.latest[labeler, query.item] = query
        self.issued.append(query)
        held = len(self.having("held", labeler=labeler))
        self.most_held[labeler] = max(self.most_held[labeler], held)

    def expect(self, labeler, count, reply):
        if not count:
            assert (reply.status, reply.queries) == ("stored", [])
            return
        self.expire()
        count, held = min(count, MAX_HELD), [q.id for q in self.having("held", labeler=labeler)]
        assert [q.id for q in reply.queries[: len(held)]] == held[:count]
        assert len(reply.queries) <= count
        for served in reply.queries[len(held) :]:
            assert self.affords(labeler, "answered", "held")
            item, eligible = int(json.decode(served.item)["id"]), self.eligible(labeler)
            assert item in eligible
            self.note(labeler, served, is_check=eligible[item])
            self.late[labeler] = 0
        if len(reply.queries) < count and self.affords(labeler, "answered", "held"):
            assert not self.eligible(labeler)
        assert reply.status == ("ready" if reply.queries else self.why_nothing(labeler))

    # What happens.

    def call(self, name, labeler, *args, again=False):
        reply = self.wait(getattr(self.labeling, name)(self.who[labeler], *args))
        assert not again or self.call(name, labeler, *args) == reply
        return reply

    def refused(self, *call):
        with pytest.raises(Conflict):
            self.call(*call)

    def pick(self, back):
        """An id that was once handed out, and the query that stands between its two parties now."""
        query = self.issued[-1 - back % len(self.issued)]
        return query.id, self.latest[query.labeler, query.item]

    @rule(labeler=labelers, count=st.integers(1, 4), again=twice)
    def lease(self, labeler, count, again):
        self.expect(labeler, count, self.call("lease", labeler, count, again=again))

    @rule(back=st.integers(0, 5), given=st.sampled_from(ANSWERS), count=counts, again=twice)
    def answer(self, back, given, count, again):
        id, query = self.pick(back)
        call = ("answer", query.labeler, id, Answer(label=given[0], sure=given[1]), count)
        if id != query.id or (query.state == "answered" and query.answer != given):
            return self.refused(*call)
        if query.state != "answered":
            if query.state != "held":
                over = not self.affords(query.labeler, "answered", "held")
                too_many = self.late[query.labeler] >= self.most_held[query.labeler]
                if over and (query.state == "skipped" or too_many):
                    return self.refused(*call)
                query.over_budget = over
                self.late[query.labeler] += over
            query.state, query.answer = "answered", given
            self.closed |= {query.item} if given[1] else set()
            self.log(query.item)
        return self.expect(query.labeler, count, self.call(*call, again=again))

    @rule(back=st.integers(0, 5), count=counts, again=twice)
    def skip(self, back, count, again):
        id, query = self.pick(back)
        if id == query.id and query.state == "answered":
            return self.refused("skip", query.labeler, id, count)
        if id == query.id and query.state != "skipped":
            self.give_back(query, "skipped")
            self.outdated = True
        reply = self.call("skip", query.labeler, id, count, again=again)
        return self.expect(query.labeler, count, reply)

    @precondition(lambda self: self.having("answered"))
    @rule(which=st.integers(0, 5), again=twice)
    def undo(self, which, again):
        answered = self.having("answered")
        query = answered[which % len(answered)]
        (served,) = self.call("undo", query.labeler, query.id, again=again).queries
        self.log(query.item)
        return self.note(
            query.labeler, served, over_budget=query.over_budget, is_check=query.is_check
        )

    @rule(back=st.integers(0, 5))
    def undo_out_of_turn(self, back):
        id, query = self.pick(back)
        if (id == query.id) != (query.state == "answered") and id == query.id:
            self.refused("undo", query.labeler, id)

    @rule(back=st.integers(0, 5), swept=st.booleans())
    def run_out(self, back, swept):
        _, query = self.pick(back)
        query.overdue = query.state == "held"
        lease = f"{query.labeler}.{query.item}"
        self.project.redis.zadd(self.project.key("leases"), {lease: 1}, xx=True)
        if swept:
            work.sweep(self.project, {})
            self.expire()

    @precondition(lambda self: self.outdated and not self.planning)
    @rule()
    def begin_plan(self):
        self.planning = work.Lock.new(self.project, "plan"), projects.read(self.project).counts
        assert self.planning[0].take()

    @precondition(lambda self: self.planning)
    @rule(closed=st.sets(st.integers(0, 3)), ranked=st.tuples(queues, queues, queues))
    def publish(self, closed, ranked):
        (lock, seen), self.planning = self.planning, None
        closed = closed | {GOLD}
        plans.publish_states(lock, seen.position, np.isin(ITEMS, list(closed)))
        plans.publish_queues(lock, seen.position, dict(enumerate(ranked)))
        plans.publish(lock, "planned", seen.version, {"model": b"model"})
        lock.finish()
        newer = {item for item in ITEMS if self.changed[item] > seen.position}
        self.closed = closed - newer | self.closed & newer
        self.queues = [[(choice, seen.position) for choice in queue] for queue in ranked]
        self.outdated = projects.read(self.project).counts.version > seen.version

    # What must hold throughout.

    @invariant()
    def the_log_holds_each_answer_once(self):
        logged = [e for part in events.read(self.project, 0, self.position + 9) for e in part]
        assert len(logged) == self.position
        undone = {e.ordinal for e in logged if isinstance(e, Undone)}
        stand = [e for e in logged if isinstance(e, Answered) and e.ordinal not in undone]
        assert sorted((e.labeler, e.item, e.over_budget) for e in stand) == sorted(
            (q.labeler, q.item, q.over_budget) for q in self.having("answered")
        )
        for e in stand:
            assert (["cat", "dog", None][e.said], e.sure) == self.latest[e.labeler, e.item].answer

    @invariant()
    def the_records_agree(self):
        key, pipeline = self.project.key, self.project.redis.pipeline(transaction=False)
        pipeline.hmget(key(), "spent", "reserved").zrange(key("leases"), 0, -1)
        pipeline.get(key("taken")).zrange(key("returned"), 0, -1)
        for labeler in range(3):
            pipeline.zrange(key("knows", labeler), 0, -1, withscores=True)
        money, leases, taken, returned, *knows = pipeline.execute()

        for amount, state in zip(money, ["answered", "held"], strict=True):
            assert int(amount or 0) == sum(PRICES[q.labeler] for q in self.having(state)) * 10**6
        assert set(leases) == {f"{q.labeler}.{q.item}".encode() for q in self.having("held")}
        fresh = {item for item in ITEMS if not taken[0] & 128 >> item}
        assert fresh | set(map(int, returned)) == set(ITEMS) - self.closed - self.items("held")
        for labeler, base in enumerate(knows):
            sure = {q.item: q.answer[1] for q in self.having("answered", labeler=labeler)}
            assert {int(item): score > 0 for item, score in base} == sure

    @invariant()
    def only_marked_answers_pass_the_budget(self):
        within = [q for q in self.having("answered", "held") if not q.over_budget]
        assert sum(PRICES[q.labeler] for q in within) <= self.budget


@contextmanager
def machines(store):
    with asyncio.Runner() as runner:
        labeling = Labeling(store)
        yield lambda: Machine(store, labeling, runner.run)
        runner.run(labeling.close())


def check(store, examples):
    effort = settings(
        max_examples=examples,
        stateful_step_count=50,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink],
    )
    with machines(store) as make:
        run_state_machine_as_test(make, settings=effort)


def test_the_scripts_behave_as_the_model(quiet):
    check(quiet.store, examples=30)


# Two orders that a short random search seldom reaches.


def test_an_undo_does_not_bring_a_late_answer_into_the_budget(quiet):
    with machines(quiet.store) as make:
        model = make()
        model.begin(budget=3)
        model.run_out(back=1, swept=True)
        model.lease(labeler=1, count=3, again=False)
        model.answer(back=-1, given=("cat", True), count=0, again=False)  # The first query.
        model.undo(which=0, again=False)
        model.answer(back=0, given=("dog", True), count=0, again=False)
        assert [query.over_budget for query in model.having("answered")] == [True]
        model.the_log_holds_each_answer_once()


def test_a_check_is_dropped_if_its_item_changed_after_the_plan(quiet):
    with machines(quiet.store) as make:
        model = make()
        model.begin(budget=100)
        checks = [Choice(model.issued[-1].item, Purpose.CHECK)]
        model.begin_plan()
        model.answer(back=0, given=("cat", True), count=0, again=False)
        model.publish(closed=set(), ranked=(checks, [], []))
        model.lease(labeler=0, count=3, again=False)
        assert checks[0].item not in model.items("held")
