"""`whoknows simulate`: what a strategy and a budget would give on your data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, inf, isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from whoknows.domain.encoder import AUTO
from whoknows.errors import InvalidInput
from whoknows.learning.strategies import DEFAULT_STRATEGY, STRATEGIES, check_strategy, get_strategy
from whoknows_services.cli import reading
from whoknows_services.cli.common import (
    AsJson,
    Encoder,
    Token,
    assignments,
    connect,
    print_table,
    progress_bar,
)
from whoknows_services.cli.questions import questions_in

if TYPE_CHECKING:
    from whoknows.domain.items import Item
    from whoknows.domain.questions import Questions
    from whoknows.learning.plan import Estimate
    from whoknows.learning.settings import LearningSettings
    from whoknows.simulation import Dataset, Runs

Column = Annotated[str | None, Option(metavar="COLUMN", help="Where its name does not tell.")]

CHECKPOINTS = 20
FIGURES = {
    "accuracy": ("test accuracy", 3),
    "label_accuracy": ("label accuracy", 3),
    "macro_f1": ("test macro F1", 3),
    "label_macro_f1": ("label macro F1", 3),
    "correlation": ("test correlation", 3),
    "label_correlation": ("label correlation", 3),
    "absolute_error": ("test error", 2),
    "label_absolute_error": ("label error", 2),
    "answers": ("answers", 0),
    "sure_answers": ("sure", 0),
    "accepted_guesses": ("accepted guesses", 0),
    "cost": ("cost", 2),
}
"""Each figure's heading, and its decimals. A run has those that fit its questions."""


def simulate(
    data: Annotated[Path, typer.Argument(help="A table of numbers or texts, with true labels.")],
    strategy: Annotated[
        list[str] | None,
        Option(help=f"Some of {', '.join(STRATEGIES)}.", show_default=DEFAULT_STRATEGY),
    ] = None,
    crowd: Annotated[
        str, Option(help="A TOML file, or honest, mixed, silent, varied, paper or perfect.")
    ] = "mixed",
    answers: Annotated[int, Option(min=0, help="The answers to spend.")] = 480,
    budget: Annotated[float | None, Option(min=0, help="The most to spend on them.")] = None,
    repeats: Annotated[int | None, Option(min=1, max=1000, help="5, or 1 with --url.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    known: Annotated[float, Option(min=0, max=1, help="The share labelled at the start.")] = 0,
    gold: Annotated[float, Option(min=0, max=1, help="A further share, as gold items.")] = 0,
    test_share: Annotated[float, Option(min=0, max=1, help="The share kept to test on.")] = 0.3,
    pool: Annotated[int | None, Option(help="The most items to put in the pool.")] = None,
    hide: Annotated[int, Option(min=0, help="Keep this many last features from the learner.")] = 0,
    replan_every: Annotated[
        int | None, Option(min=1, help="Answers between plans. By default, one for each labeler.")
    ] = None,
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A learning setting.")
    ] = None,
    label: Column = None,
    question: reading.Questions = None,
    stated: reading.Stated = None,
    kind: reading.Kind = None,
    scale: reading.Scale = None,
    text: reading.Texts = None,
    field: reading.Fields = None,
    encoding: Annotated[str | None, Option(help="Such as cp1252.")] = None,
    encoder: Encoder = AUTO,
    jobs: Annotated[int | None, Option(min=1, help="Processes. By default, all cores.")] = None,
    plots: Annotated[Path | None, Option(file_okay=False, help="A folder for figures.")] = None,
    url: Annotated[str | None, Option(help="Work a new project of this service instead.")] = None,
    token: Token = None,
    think: Annotated[float, Option(min=0, max=600, help="Seconds an answer, with --url.")] = 0.1,
    as_json: AsJson = False,
) -> None:
    """Try strategies on labelled data, against a simulated crowd."""
    from whoknows.aggregation.files import Asking
    from whoknows.formats import ReadOptions, describe, find_labelled, read_labelled
    from whoknows.simulation import Runs, Schedule, compare, load_crowd, prepare

    if url and (plots or hide or replan_every):
        raise InvalidInput("--plots, --hide and --replan-every do not apply with --url")
    if plots:  # Before the runs, so that a missing extra or a bad folder costs no work.
        from whoknows.simulation.plots import knowledge_map, learning_curves

        plots.mkdir(parents=True, exist_ok=True)
    names = [name.strip() for entry in strategy or [DEFAULT_STRATEGY] for name in entry.split(",")]
    strategies = {name: get_strategy(name) for name in names}
    settings, hired = _settings(setting), load_crowd(crowd)

    options = ReadOptions(
        label=label, question=question or [], text=text or [], field=field or [], encoding=encoding
    )
    if questions := Asking.of(kind, scale, questions_in(stated) if stated else None).questions:
        items, layout = read_labelled(data, options, questions)
    else:
        questions, items, layout = find_labelled(data, options, kind, scale)
    for note in [*layout.notes, *describe(None if stated else questions)] if questions else ():
        typer.echo(reading.with_flags(note), err=True)
    for name in strategies if questions else ():
        check_strategy(name, questions)
    dataset = _dataset(items, questions, seed, encoder)
    repeats = repeats or (1 if url else 5)
    trials = prepare(
        dataset, hired, repeats, seed, test_share=test_share, pool_size=pool, hidden=hide
    )
    # Checkpoints fall where a plan is due anyway, so that scoring changes nothing.
    every = replan_every or len(trials[0].labelers)
    most = min(answers, len(trials[0].task.pool) * len(trials[0].labelers))
    step = every * max(1, ceil(most / CHECKPOINTS / every))
    limit = inf if budget is None else budget
    schedule = Schedule(answers, limit, every, range(step, most, step), known, gold)

    with progress_bar() as bar:
        task = bar.add_task("Simulating", total=len(strategies) * repeats * (answers if url else 1))

        def advance(*_: object) -> None:
            bar.advance(task)

        if url:
            from whoknows_services.cli.live import asking, run_live

            outcomes = {}
            with connect(url, token) as operator:
                for name in strategies:
                    ends = []
                    for trial in trials:
                        terms = settings.model_dump()
                        terms.update(seed=trial.seed, budget=budget, encoder=encoder)
                        project = operator.create_project(
                            f"simulated {data.stem:.100}", strategy=name, **asking(dataset), **terms
                        )
                        bar.console.print(f"{name} works on project {project.id}")
                        work = (items, layout.features, trial, schedule, think, advance)
                        ends.append([run_live(project, *work)])
                    outcomes[name] = Runs(ends, histories=[])
        else:
            outcomes = compare(
                trials, strategies, schedule, settings, jobs=jobs or -1, on_run=advance
            )
    if as_json:
        asked = {"crowd": crowd, "repeats": repeats, "seed": seed}
        typer.echo(json.dumps(_to_json(outcomes) | asked))
    else:
        _print(outcomes, repeats)
    if plots:
        learning_curves(outcomes).savefig(plots / "curves.png", dpi=120)
        history = outcomes[names[0]].histories[0]
        knowledge_map(trials[0], history, settings).savefig(plots / "knowledge.png", dpi=120)


def _dataset(
    items: Sequence["Item"], questions: "Questions | None", seed: int, encoder: str
) -> "Dataset":
    from whoknows.features import class_vectors, featurize
    from whoknows.simulation import Dataset

    space, features = featurize(items, seed=seed, encoder=encoder)
    if questions:
        values = {q.name: [(i.labels or {}).get(q.name, i.label) for i in items] for q in questions}
        dataset = Dataset.for_questions(features, questions, values)
    else:
        dataset = Dataset.of(features, [str(item.label) for item in items])
    first, *others = (
        replace(part, class_vectors=class_vectors(space, names) if names else None)
        for part in dataset.parts
        for names in [part.question.classes.names]
    )
    return replace(first, others=tuple(others))


def _settings(pairs: list[str] | None) -> "LearningSettings":
    from pydantic import ValidationError

    from whoknows.learning.settings import SPEND_ALL, LearningSettings

    if "seed" in (values := assignments(pairs)):
        raise InvalidInput("--set seed: use --seed, from which each repeat gets its own")
    try:
        return LearningSettings.model_validate({"stop_below": SPEND_ALL} | values)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"--set {first['loc'][0]}: {first['msg']}") from None


def _figures(outcomes: Mapping[str, "Runs"]) -> list[str]:
    first = next(iter(outcomes.values())).curves[0][-1]
    return [name for name in FIGURES if getattr(first, name) is not None]


def _print(outcomes: Mapping[str, "Runs"], repeats: int) -> None:
    def cell(estimate: "Estimate", decimals: int) -> str:
        reach = estimate.high - estimate.value
        return f"{estimate.value:.{decimals}f}" + (f" ± {reach:.{decimals}f}" if reach > 0 else "")

    priced = any(o.values("cost") != o.values("answers") for o in outcomes.values())
    figures = {name: FIGURES[name] for name in _figures(outcomes) if priced or name != "cost"}
    print_table(
        ["strategy", *(heading for heading, _ in figures.values())],
        (
            [name, *(cell(outcome.estimate(f), decimals) for f, (_, decimals) in figures.items())]
            for name, outcome in outcomes.items()
        ),
    )
    if repeats > 1:
        typer.echo(f"Means of {repeats} repeats, with 95% intervals.")


def _to_json(outcomes: Mapping[str, "Runs"]) -> dict[str, Any]:
    """The first strategy's means, and then everything."""
    figures = _figures(outcomes)

    def means(outcome: "Runs", answers: float = inf) -> dict[str, float]:
        values = {figure: outcome.estimate(figure, answers).value for figure in figures}
        return {f: int(v) if v.is_integer() and not FIGURES[f][1] else v for f, v in values.items()}

    def interval(estimate: "Estimate") -> list[float] | None:
        return None if isnan(estimate.low) else [estimate.low, estimate.high]

    results = {
        name: {
            **means(outcome),
            "intervals": {figure: interval(outcome.estimate(figure)) for figure in figures},
            "runs": [
                {f: v for f, v in curve[-1]._asdict().items() if f in figures}
                for curve in outcome.curves
            ],
            "curve": [means(outcome, answers) for answers in outcome.checkpoints],
        }
        for name, outcome in outcomes.items()
    }
    name, first = next(iter(outcomes.items()))
    return {"strategy": name, **means(first), "strategies": results}
