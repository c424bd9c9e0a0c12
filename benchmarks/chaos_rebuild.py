"""A project's records rebuilt from its log, with none of the product's rules, and the live ones."""

import json
from collections import Counter, defaultdict

from whoknows.store import events, labels, members, projects

KINDS = ("sure", "guesses", "dont_know", "spent")
VERDICTS = {1: "accepted", -1: "rejected"}


def differences(project):
    """The names of the records in which the two differ."""
    state = projects.read(project)
    entries = events.read_entries(project, 0, state.counts.position)
    log = [json.loads(entry) for part in entries for entry in part]
    rebuilt, live = _rebuild(log), _read(project, state, range(len(log)))
    return [name for name in rebuilt if rebuilt[name] != live[name]]


def _rebuild(log):
    answers, undone, verdicts, reviews = {}, set(), {}, {}
    for kind, _, first, *rest in log:
        if kind == "answer":
            labeler, item, label, sure, _, _, _, price, *_ = rest
            answers[first] = labeler, item, label, sure, price
        elif kind == "undo":
            undone.add(first)
        elif kind == "verdict":
            verdicts[first] = rest
        elif kind == "review":
            reviews[first] = rest[0]
        elif kind == "reopen":
            reviews.pop(first, None)

    bases, counts = defaultdict(set), Counter()
    for ordinal in answers.keys() - undone:
        labeler, item, label, sure, price = answers[ordinal]
        bases[sure].add((labeler, item))
        for whose in ("project", labeler):
            counts[whose, "sure" if sure else "guesses" if label >= 0 else "dont_know"] += 1
            counts[whose, "spent"] += price
        if name := VERDICTS.get(verdicts.get(ordinal, [0])[0]):
            counts["project", name] += 1
    return {
        "B+": bases[True],
        "B−": bases[False],
        "counts": counts,
        "verdicts": verdicts,
        "reviews": reviews,
        "undone": undone,
    }


def _read(project, state, ordinals):
    bases, counts = defaultdict(set), Counter()
    for name in (*KINDS, *VERDICTS.values()):
        counts["project", name] = getattr(state.counts, name)
    for member in members.read(project, range(state.counts.members)):
        counts.update({(member.index, name): getattr(member, name) for name in KINDS})
        plus, minus = members.knowledge_base(project, member, 0, state.counts.items)
        bases[True].update((member.index, item) for item in plus)
        bases[False].update((member.index, item) for item in minus)
    return {
        "B+": bases[True],
        "B−": bases[False],
        "counts": counts,
        "verdicts": events.verdicts(project, ordinals),
        "reviews": {item: int(label) for item, label in labels.reviewed(project).items()},
        "undone": events.undone(project),
    }
