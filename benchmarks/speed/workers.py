"""Whether a second worker process clears a backlog of guesses twice as fast."""

from benchmarks.speed.bench import Bench, timed
from benchmarks.speed.data import as_csv
from benchmarks.speed.service import serve


def run(bench: Bench) -> None:
    texts, backlog = bench.texts(), bench.size(600)
    rows = ((n, "guesser", texts.class_of(n + n % 2), "false") for n in range(backlog))
    guesses = as_csv(["item", "labeler", "label", "sure"], rows)

    def rate(processes: int) -> float:
        with serve(worker_processes=processes) as service:
            project = service.create(classes=texts.classes)
            project.load(texts.items_file(5000))
            project.load(texts.answers_file(5000, 5, 600))
            return backlog / timed(lambda: project.load(guesses))

    bench.table("A backlog of 600 guesses", "two worker processes", "one")
    bench.row("verdicts a second", rate(2), rate(1))
