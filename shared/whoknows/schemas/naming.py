"""From findings, which go by index, to the report that people read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from whoknows.domain.questions import AnyQuestion, Value
from whoknows.learning.plan import Estimate
from whoknows.reports.findings import AreaScore, AreaSummary, Findings, LabelerProfile, Stated
from whoknows.schemas.questions import ShownQuestion
from whoknows.schemas.reports import Report


class Names(NamedTuple):
    question: AnyQuestion
    classes: Sequence[str]
    """Those that the question had."""
    labelers: Mapping[int, tuple[str, str]]
    """Each one's id and name."""
    items: Mapping[int, str]


def area_names(areas: Sequence[AreaSummary], classes: Sequence[str]) -> list[str]:
    """Its own words, such as "lost, stolen", or else its classes. Namesakes are numbered."""
    names = [
        ", ".join(a.words) or " / ".join(classes[k] for k in a.labels) or "area" for a in areas
    ]
    totals, seen = Counter(names), Counter[str]()
    for at, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1:
            names[at] = f"{name} #{seen[name]}"
    return names


def about(question: AnyQuestion) -> dict[str, Any]:
    """What a report or a map says of its question."""
    shown = ShownQuestion.of(question)
    return {"question": shown.name, "kind": shown.kind, "tolerance": shown.tolerance}


def named(findings: Findings, names: Names) -> Report:
    classes, areas = names.classes, area_names(findings.areas, [*names.classes, *findings.bands])

    def value(stated: Stated | None) -> Value | None:
        if isinstance(stated, list):
            return [classes[k] for k in stated]
        return classes[stated] if isinstance(stated, int) else stated

    pairs = [
        {
            "first": names.labelers[pair.first][0],
            "second": names.labelers[pair.second][0],
            "items": pair.items,
            "agreement": pair.agreement,
            "kappa": pair.kappa,
        }
        for pair in findings.pairs
    ]
    suspects = [
        {
            "item": names.items[issue.item],
            "label": value(issue.label),
            "known": issue.known,
            "doubt": issue.doubt,
            "alternative": value(issue.alternative),
            "answers": issue.answers,
        }
        for issue in findings.suspects
    ]
    # One validation of plain values is several times faster than a constructor for each part.
    return Report.model_validate(
        {
            **about(names.question),
            "answers": findings.answers,
            "metric": findings.metric,
            "agreement": findings.agreement,
            "alpha": findings.alpha,
            "labelers": [_labeler(profile, names, areas) for profile in findings.profiles],
            "pairs": pairs,
            "suspects": suspects,
            "areas": [
                {"name": name, "share": area.share}
                for name, area in zip(areas, findings.areas, strict=True)
            ],
        }
    )


def _labeler(profile: LabelerProfile, names: Names, areas: Sequence[str]) -> dict[str, Any]:
    def interval(estimate: Estimate | None) -> dict[str, float] | None:
        return estimate._asdict() if estimate else None

    def record(area_score: AreaScore) -> dict[str, Any]:
        area = area_score.area
        return {
            "area": area,
            "name": areas[area],
            "answers": area_score.answers,
            "score": area_score.score,
        }

    id, name = names.labelers[profile.labeler]
    return {
        "id": id,
        "name": name,
        "answers": profile.answers,
        "sure_answers": profile.sure,
        "guesses": profile.guesses,
        "dont_know": profile.dont_know,
        "dont_know_rate": (profile.answers - profile.sure) / max(profile.answers, 1),
        "accuracy": interval(profile.accuracy),
        "known_accuracy": interval(profile.known_accuracy),
        "guess_accuracy": interval(profile.guess_accuracy),
        "agreement": profile.agreement,
        "seconds": profile.seconds,
        "flagged": profile.flagged,
        "confusion": [
            {"truth": names.classes[truth], "label": names.classes[label], "count": count}
            for truth, label, count in profile.confusion
        ],
        "strong": list(map(record, profile.strong)),
        "weak": list(map(record, profile.weak)),
        "traits": profile.traits,
    }
