"""A million items and answers by 1,000 labelers, against a tenth and against the first release."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from statistics import median

import numpy as np
from benchmarks.speed.bench import Bench, Figures, Step, at_least, at_most, ratio_at_most, timed
from benchmarks.speed.data import Texts
from benchmarks.speed.load import Load
from benchmarks.speed.project import Project, ranked_percent
from benchmarks.speed.service import API, WORKER, Service, serve

THINK, SECONDS = 5, 60
NOWHERE = "nothing like this"
TARGETS = {
    "answers a second, at 5 s each for a minute": None,
    "of those, from a ranked queue, %": None,
    # A labeler has no queue before it first asks, and that is one query in twelve of the minute.
    "the same once all have arrived, in the last three quarters, %": at_least(95),
    "an answer's median latency, ms": None,
    "its 99th percentile, ms": None,
    "a plan meanwhile, CPU s": ratio_at_most(3 / 15),
    "a plan after one more answer, CPU s": None,
    "over the cost of the former": at_most(0.5),
    "export answers, CPU s": ratio_at_most(1 / 3),
    "a search for a common word, s": at_most(0.3),
    "a search that finds nothing, s": at_most(0.3),
}


def run(bench: Bench) -> None:
    texts, size = bench.texts(), bench.size(1_000_000, 20_000)
    at_work = partial(_at_work, texts, size // 1000, bench.size(SECONDS, 10))
    bench.table("Growth", "1,000,000 items and answers, 1,000 labelers", "a tenth of each")
    with serve() as large:
        project = large.create(classes=texts.classes)
        with serve() as small, _peaks(large) as more, _peaks(small) as less:
            tenth = small.create(classes=texts.classes)
            bench.by_turns(_steps(project, texts, size), _steps(tenth, texts, size // 10))
        bench.rows(more, less, dict.fromkeys(more, ratio_at_most(12)))
        now = at_work(large, project)

    def then(service: Service) -> Figures:
        project = service.create(classes=texts.classes)
        project.upload(texts.items_file(size))
        project.load(texts.answers_file(size, size // 1000, size))
        return at_work(service, project)

    bench.table("1,000 labelers at work on that million")
    bench.beside_first_release(now, then, TARGETS)


def _steps(project: Project, texts: Texts, size: int) -> Iterator[Step]:
    def get(name: str, path: str, **params: str) -> Step:
        return Step(name, partial(project.download, path, **params), repeatable=True)

    items = texts.items_file(size)
    yield Step("check a file of items", partial(project.upload, items, dry_run=True))
    yield Step("import items and plan", partial(project.load, items))
    answers = texts.answers_file(size, size // 1000, size)
    yield Step("import answers and plan", partial(project.load, answers))
    yield Step("the first report", partial(project.fresh, "/report"))
    yield Step("the first map", partial(project.fresh, "/map"))
    decision = {"item": "0", "label": texts.class_of(0)}
    yield Step(
        "a review and its plan", lambda: (project.call("POST", "/review", decision), project.wait())
    )
    yield get("status", "")
    yield get("list labelers", "/labelers")
    yield get("a knowledge base", "/labelers/w0/knowledge")
    yield get("a page of items", "/items", state="settled")
    yield get("one item", "/item", id="0")
    yield get("the review queue", "/review")
    yield Step("a search that finds nothing", partial(project.search, NOWHERE), repeatable=True)
    new = {"items": [{"text": text} for text in texts.questions[:1000]]}
    yield Step("predict 1,000", partial(project.call, "POST", "/predict", new), repeatable=True)
    yield get("export labels", "/labels")
    yield get("export answers", "/answers")
    yield Step("back up", partial(project.http.get, "/v1/backup"), repeatable=True)


@contextmanager
def _peaks(service: Service) -> Iterator[Figures]:
    """They are filled in as the block ends."""
    found: Figures = {}
    with service.peak_mb(API) as api, service.peak_mb(WORKER) as worker:
        yield found
    found["the API's peak, MB"], found["a worker process's peak, MB"] = api[0], worker[0]
    found["Redis's memory, MB"] = service.redis_mb()


def _at_work(
    texts: Texts, n_labelers: int, seconds: float, service: Service, project: Project
) -> Figures:
    tokens = project.rehire(n_labelers)
    project.wait()
    load, earlier = Load(service.url, texts.answer, seconds, THINK), service.runs("plan")
    planning = service.cpu(lambda: (load.run(tokens), project.wait()), WORKER)
    one_more = partial(project.answer, tokens[0], partial(texts.answer, rng=Random(0)))
    exported: list[bytes] = []
    export = service.cpu(lambda: exported.append(project.download("/answers")))
    plan = planning / (service.runs("plan") - earlier)
    next_plan = median(service.cpu(one_more, WORKER) for _ in range(3))

    given = len(load.latencies)
    figures = (
        load.rate,
        ranked_percent(exported[0], given),
        ranked_percent(exported[0], 3 * given // 4),
        *1000 * np.percentile(load.latencies, [50, 99]),
        plan,
        next_plan,
        next_plan / plan,
        export,
        *(median(timed(partial(project.search, it)) for _ in range(3)) for it in ("card", NOWHERE)),
    )
    return dict(zip(TARGETS, figures, strict=True))
