"""`whoknows replay`: what a strategy would have made of a recorded crowd."""

import json
from math import isfinite
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from whoknows.domain.encoder import AUTO
from whoknows.errors import InvalidInput
from whoknows.learning.strategies import DEFAULT_STRATEGY, STRATEGIES, check_strategy, get_strategy
from whoknows_services.cli import reading
from whoknows_services.cli.common import AsJson, Encoder, print_table, progress_bar
from whoknows_services.cli.questions import questions_in

FILES = ("items.csv", "answers.csv", "truth.csv")


def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help=f"A folder with {', '.join(FILES)}.")],
    answers_per_item: Annotated[
        float | None,
        Option(help="Spend this many, on average. Without it, the project runs to its end."),
    ] = None,
    check: Annotated[
        int | None, Option(min=1, help="Then let the truth judge this many random items.")
    ] = None,
    strategy: Annotated[str, Option(help=f"One of {', '.join(STRATEGIES)}.")] = DEFAULT_STRATEGY,
    question: reading.Questions = None,
    stated: reading.Stated = None,
    kind: reading.Kind = None,
    scale: reading.Scale = None,
    encoder: Encoder = AUTO,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    as_json: AsJson = False,
) -> None:
    """Let a strategy draw a recorded crowd's answers, and score its labels against the truth."""
    from whoknows.aggregation.files import Asking, index_files
    from whoknows.aggregation.truth import codes_of, read_truth
    from whoknows.formats import ReadOptions, describe
    from whoknows.learning.plan import State
    from whoknows.learning.settings import SPEND_ALL, LearningSettings
    from whoknows.simulation.kinds import mean_figures
    from whoknows.simulation.replay import Recording, Replay

    if answers_per_item is not None and not (isfinite(answers_per_item) and answers_per_item > 0):
        raise InvalidInput(f"--answers-per-item must be above 0, not {answers_per_item:g}")
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InvalidInput(f"{folder} has no {' and no '.join(missing)}")
    chosen, options = get_strategy(strategy), ReadOptions(question=question or [])
    files = folder / "answers.csv", folder / "items.csv"
    asking = Asking.of(kind, scale, questions_in(stated) if stated else None)
    indexed = index_files(*files, options, asking, seed, encoder)
    questions = indexed.questions
    truth = read_truth(folder / "truth.csv", indexed, options.question)
    check_strategy(strategy, questions)
    try:
        judged = codes_of(truth, questions) if check else None
    except InvalidInput as error:
        raise InvalidInput(
            f"--check needs a truth.csv whose values could all be answers: {error}"
        ) from None
    for note in describe(questions if indexed.responses and not stated else None):
        echo(reading.with_flags(note), err=True)
    recording, budget = Recording.of(indexed.snapshots, questions, indexed.responses), None
    settings = LearningSettings(seed=seed)
    if answers_per_item:
        budget = int(min(round(answers_per_item * len(indexed.items), 6), len(recording.item)))
        settings = LearningSettings(seed=seed, stop_below=SPEND_ALL)

    playback = Replay(recording, chosen, settings)
    with progress_bar() as bar:
        task = bar.add_task("Replaying", total=budget)
        for stage in playback.stages(budget):
            bar.update(task, completed=stage.answers)
    plan = playback.project.check(judged, check) if check and judged is not None else stage.plan
    scores = playback.score(plan, truth)
    figures = {
        **mean_figures(list(scores.values())),
        "expected_accuracy": plan.outlook.expected_accuracy,
        "answers": stage.answers,
        "items": len(indexed.items),
        "settled": int((plan.labels.state == State.SETTLED).sum()),
        "in_review": int((plan.labels.state == State.REVIEW).sum()),
        "unknown": int((plan.labels.state == State.UNKNOWN).sum()),
        "open": int((plan.labels.state == State.OPEN).sum()),
    }
    estimate = plan.outlook.accuracy.overall._asdict() if plan.outlook.accuracy else {}
    if as_json:
        checked = {"estimate": estimate} if check else {}
        each = {} if questions.lone_choice else {"questions": scores}
        echo(json.dumps(figures | checked | each | {"strategy": strategy, "seed": seed}))
    else:
        rows = (figures | {f"estimate: {name}": n for name, n in estimate.items()}).items()
        print_table(
            None, ((name.replace("_", " "), round(n, 3)) for name, n in rows if n is not None)
        )
        if len(scores) > 1:
            names = list(mean_figures(list(scores.values())))
            print_table(
                ["question", *(name.replace("_", " ") for name in names)],
                (
                    [q, *(f"{own[n]:.3f}" if n in own else "" for n in names)]
                    for q, own in scores.items()
                ),
            )
