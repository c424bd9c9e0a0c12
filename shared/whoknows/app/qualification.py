"""Marking the gold items that an invite makes a newcomer answer first."""

from whoknows.app.access import ProjectAccess
from whoknows.store import events, labels, members


def mark(access: ProjectAccess) -> None:
    """An item that has been removed counts as right."""
    project, state, member = access
    assert member is not None
    terms, questions, removed = member.agreed, state.questions, labels.removed(project)
    items = [item for item in terms.test if item not in removed]
    answers = events.standing_answers(project, [(member.index, item) for item in items]).values()
    if len(answers) < len(items):  # It has undone one meanwhile.
        return
    truth = labels.given_at(project, state, items) | labels.read_reviewed(project, state, items)
    right = sum(questions.are_right(a.codes(len(questions)), truth[a.item]) for a in answers)
    members.qualify(project, member, len(items) - right <= len(terms.test) - terms.correct)
