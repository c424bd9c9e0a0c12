"""Projects with several questions, planned by the real tasks."""

import pytest
from tests.support import eventually

from whoknows.app import results
from whoknows.learning.kinds import predict
from whoknows.store import labels, models, projects

TOPICS = ["rain", "goal", "vote"]
QUESTIONS = [
    {"name": "topic", "kind": "choice", "classes": TOPICS},
    {"name": "tags", "kind": "multi", "classes": ["old", "odd"]},
    {"name": "size", "kind": "rating", "scale": [1, 5]},
    {"name": "why", "kind": "text"},
]
N = 24


def truth(n):
    return {"topic": TOPICS[n % 3], "tags": ["old"] * (n % 2), "size": 1 + n % 3 * 2}


class Work:
    def __init__(self, quiet, questions=QUESTIONS, given=None, **terms):
        self.quiet, self.names = quiet, [question["name"] for question in questions]
        made = self.call("POST", "/v1/projects", json={"name": "q", "questions": questions} | terms)
        self.path, self.project = f"/v1/projects/{made['id']}", quiet.operator.project(made["id"])
        items = [{"id": str(n), "text": " ".join(map(str, truth(n).values()))} for n in range(N)]
        for n, known in (given or {}).items():
            items[n]["labels"] = known
        self.call("POST", f"{self.path}/items", json={"items": items})

    def call(self, *request, **options):
        reply = self.quiet.request(*request, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def labeler(self, name):
        return self.call("POST", f"{self.path}/labelers", json={"name": name})["token"]

    def honest(self, n, sure=True):
        values = (truth(n) | {"why": f"because {n}"}).items()
        return {"answers": {q: {"value": v, "sure": sure} for q, v in values if q in self.names}}

    def answer(self, token, decide, count=8):
        reply = self.call("POST", "/v1/queries", token, json={"count": count})
        for query in reply["queries"]:
            body = decide(int(query["item"]["id"]))
            self.call("PUT", f"/v1/queries/{query['id']}/answer", token, json=body)
        return reply["status"]

    def finish(self, decide=None, names=("ann", "bob")):
        tokens = [self.labeler(name) for name in names]

        def turn():
            self.quiet.learn(self.project)
            return {self.answer(token, decide or self.honest) for token in tokens} == {"done"}

        eventually(turn)
        return self.quiet.learn(self.project)

    def values(self):
        stored = self.quiet.store.project(self.project.id)
        state = projects.read(stored)
        found, *_ = results.read(stored, state, [*range(N)], labels.read(stored, state))
        return [columns["value"] for columns in found]


def test_every_kind_gets_its_labels_its_figures_and_its_model(quiet):
    work = Work(quiet, given={0: truth(0), 1: {"topic": "goal"}})
    status = work.finish()
    assert (status.state, status.settled) == ("finished", N)
    for n, (topic, tags, size, why) in enumerate(zip(*work.values(), strict=True)):
        assert {"topic": topic, "tags": tags, "size": round(size)} == truth(n)
        # An item that was known in part was asked, and one that was known whole was not.
        assert why == (f"because {n}" if n else None)
    topic, tags, size, why = status.questions
    assert topic.class_counts == dict.fromkeys(TOPICS, N // 3)
    assert tags.class_counts == {"old": N // 2, "odd": 0}
    assert size.class_counts == dict.fromkeys("135", N // 3)
    assert why.expected_accuracy is None
    assert status.expected_accuracy == min(q.expected_accuracy for q in (topic, tags, size))

    stored = quiet.store.project(work.project.id)
    questions, trained = projects.read(stored).questions, models.read_all(stored)
    assert list(trained) == [0, 1, 2]
    logistic, classes, _ = trained[2]
    records = predict(questions[2], logistic, classes, logistic.weights.T[:1] * 0)
    assert 1 <= questions[2].summarise(records)["value"][0] <= 5


@pytest.mark.parametrize("question", QUESTIONS[1:], ids=lambda question: question["kind"])
def test_any_kind_can_stand_alone(quiet, question):
    work = Work(quiet, [question])
    status = work.finish()
    assert (status.state, status.questions[0].settled) == ("finished", N)
    assert N <= status.answers <= 2 * N


def test_a_guess_at_several_questions_gets_one_verdict(quiet):
    work = Work(quiet, given={n: truth(n) for n in range(12)})
    quiet.learn(work.project)
    work.answer(work.labeler("ann"), lambda n: work.honest(n, sure=False), count=3)
    status = quiet.learn(work.project)
    assert status.guesses == status.accepted + status.rejected == 3


@pytest.mark.parametrize("strategy", ["crowd", "eial"])
def test_a_broken_item_goes_to_review_after_one_answer(quiet, strategy):
    work, asked = Work(quiet, QUESTIONS[:1], strategy=strategy), []

    def decide(n):
        asked.append(n)
        return {"broken": True} if n == 5 else work.honest(n)

    status = work.finish(decide)
    assert (status.in_review, status.settled, asked.count(5)) == (1, N - 1, 1)


def test_earlier_answers_say_nothing_of_a_class_that_is_added_to_a_multi(quiet):
    work = Work(quiet, QUESTIONS[1:2], given={0: {"tags": []}})
    assert work.finish().state == "finished"
    work.call("POST", f"{work.path}/classes", json={"name": "any", "question": "tags"})
    assert quiet.learn(work.project).settled == 1

    def with_any(n):
        return {"answers": {"tags": {"value": [*truth(n)["tags"], "any"], "sure": True}}}

    assert work.finish(with_any, names=("cat", "dan")).state == "finished"
    assert ["any" in tags for tags in work.values()[0]] == [False] + [True] * (N - 1)
