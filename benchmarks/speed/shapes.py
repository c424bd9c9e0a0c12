"""Projects of the shapes that were slow in the first release, now and then.

CPU seconds are those of the API, the worker and Redis together, unless a table says otherwise.
"""

import time
from functools import partial
from statistics import median

import msgspec
import numpy as np
from benchmarks.speed.bench import Bench, Figures, at_most, ratio_at_most, timed
from benchmarks.speed.data import Texts, as_csv
from benchmarks.speed.service import API, WORKER, Service


def _sure(texts: Texts, item: int) -> dict[str, object]:
    return {"label": texts.class_of(item), "sure": True}


def answers(bench: Bench) -> None:
    texts, count = bench.texts(), bench.size(100_000)
    files = texts.items_file(count), texts.answers_file(count, 100, 3 * count, each=3)
    against_items, excel = "the answers' cost over the items'", "export labels as Excel, CPU s"

    def measure(service: Service) -> Figures:
        project = service.create(classes=texts.classes)
        items, answers = (service.cpu(partial(project.load, file)) for file in files)
        return {
            "import the items and plan, CPU s": items,
            "import the answers and plan, CPU s": answers,
            against_items: answers / items,
            excel: service.cpu(lambda: project.download("/labels", format="xlsx")),
            "the first report, s": timed(lambda: project.fresh("/report")),
        }

    bench.table("100,000 items and 300,000 imported answers")
    bench.compare(measure, {against_items: at_most(3), excel: ratio_at_most(1 / 3)})


def classes(bench: Bench) -> None:
    twenty, every = bench.texts(20), bench.texts(77)
    many = bench.size(1000, 200)

    def declared(service: Service, count: int) -> float:
        """A plan follows each of the last ten."""
        unused = [f"unused {k}" for k in range(count - 20)]
        project = service.create(classes=twenty.classes + unused)
        project.load(twenty.items_file(1000))
        answer = partial(project.answer, *project.hire(1), partial(_sure, twenty))
        answer(50)
        return sum(service.cpu(answer, WORKER) for _ in range(10))

    def used(service: Service, count: int) -> tuple[float, float]:
        """A fifth of the texts have a known label."""
        texts, size = every.split(count), bench.size(10_000)
        project = service.create(classes=texts.classes)
        project.load(texts.items_file(size, known=size // 5))
        answer, sure = partial(project.answer, *project.hire(1)), partial(_sure, texts)
        plan = median(service.cpu(partial(answer, sure), WORKER) for _ in range(3))
        guess = partial(answer, lambda item: sure(item) | {"sure": False}, 8)
        return plan, service.cpu(guess, WORKER)

    def measure(service: Service) -> Figures:
        few, lots = declared(service, 50), declared(service, many)
        (plan, guesses), (few_plan, few_guesses) = used(service, many), used(service, many // 10)
        figures = lots, lots / few, plan, plan / few_plan, guesses, guesses / few_guesses
        return dict(zip(targets, figures, strict=True))

    targets = {
        "1,000 texts in 20 classes: answers 51 to 60, CPU s": None,
        "over their cost with 50 classes declared": at_most(2),
        "10,000 texts: a plan after one answer, CPU s": ratio_at_most(1 / 5),
        "over its cost with 100 classes": at_most(10),
        "10,000 texts: 8 guesses, CPU s": ratio_at_most(1 / 5),
        "over their cost with 100 classes": at_most(10),
    }
    bench.table("1,000 classes: the worker's cost")
    bench.compare(measure, targets)


def vectors(bench: Bench) -> None:
    def body(start: int, stop: int) -> bytes:
        rows = np.random.default_rng(start).normal(0, 1536**-0.5, (stop - start, 1536)).round(6)
        items = [{"id": str(n), "features": row} for n, row in enumerate(rows.tolist(), start)]
        return msgspec.json.encode({"items": items})

    half, most = bench.size(5000), bench.size(17_000)
    halves, few, lots = (body(0, half), body(half, 2 * half)), body(0, most // 10), body(0, most)

    def api_peak(service: Service, items: bytes) -> float:
        project = service.create(classes=["a", "b"])
        with service.peak_mb(API) as peak:
            project.send("/items", items)
        project.call("DELETE")
        return peak[0]

    def measure(service: Service) -> Figures:
        small, empty = api_peak(service, few), service.redis_mb()
        project = service.create(classes=["a", "b"])
        added = service.cpu(lambda: ([project.send("/items", it) for it in halves], project.wait()))
        held = service.redis_mb() - empty
        large = api_peak(service, lots)
        export = service.cpu(lambda: project.download("/labels", format="parquet"))
        return dict(zip(targets, (added, held, export, large, large / small), strict=True))

    targets = {
        "add 10,000 and plan, CPU s": None,
        "Redis holds them in, MB": at_most(100),
        "export them as Parquet, CPU s": ratio_at_most(2 / 27),
        "the API's peak by a call with 17,000, MB": None,
        "over its peak with 1,700": at_most(1.5),
    }
    bench.table("Items with their own 1,536 features")
    bench.compare(measure, targets)


def categories(bench: Bench) -> None:
    cells = np.random.default_rng(0).integers(1000, size=(bench.size(10_000), 200)).tolist()
    rows = ([n, *(f"v{cell}" for cell in row)] for n, row in enumerate(cells))
    file = as_csv(["id", *(f"c{at}" for at in range(200))], rows)
    names = "import and plan, CPU s", "a worker process's peak, MB"

    def measure(service: Service) -> Figures:
        project = service.create(classes=["a", "b"])
        with service.peak_mb(WORKER) as peak:
            seconds = service.cpu(lambda: project.load(file))
        return dict(zip(names, (seconds, peak[0]), strict=True))

    bench.table("10,000 rows of 200 columns, each with 1,000 categories")
    bench.compare(measure, dict.fromkeys(names, ratio_at_most(1 / 5)))


def reports(bench: Bench) -> None:
    """Each on a service of its own, so that neither finds work done by the other."""
    texts, count = bench.texts(), bench.size(10_000)
    files = texts.items_file(count), texts.answers_file(count, 20, count // 2)

    def measure(what: str, service: Service) -> Figures:
        project = service.create(classes=texts.classes)
        for file in files:
            project.load(file)
        started = time.perf_counter()
        cpu = service.cpu(partial(project.fresh, f"/{what}"))
        return {f"the first {what}, s": time.perf_counter() - started, f"the {what}, CPU s": cpu}

    bench.table("10,000 texts and 5,000 answers, once the plan is made")
    bench.compare(partial(measure, "report"), {"the first report, s": at_most(1)})
    bench.compare(partial(measure, "map"), {"the map, CPU s": ratio_at_most(1 / 5)})


def disk(bench: Bench) -> None:
    texts, count = bench.texts(), bench.size(60, 10)
    settles = {"growth for an answer, kB": False, "with `model_settles`, the default, kB": True}

    def growth(service: Service, model_settles: bool) -> float:
        project = service.create(classes=texts.classes, settings={"model_settles": model_settles})
        project.load(texts.items_file(bench.size(10_000), known=20))
        (token,) = project.hire(1)
        with service.redis() as redis:
            redis.config_set("auto-aof-rewrite-percentage", 0)
            before = redis.info("persistence")["aof_current_size"]
            for _ in range(count):
                project.answer(token, partial(_sure, texts))
            grown = redis.info("persistence")["aof_current_size"] - before
        project.call("DELETE")
        return grown / count / 1e3

    def measure(service: Service) -> Figures:
        return {name: growth(service, setting) for name, setting in settles.items()}

    bench.table("The append-only file, with 10,000 texts and a plan after each answer")
    bench.compare(measure, dict.fromkeys(settles, at_most(5)))
