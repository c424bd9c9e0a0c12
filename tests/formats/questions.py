"""A question of each kind."""

from whoknows.domain.classes import Class
from whoknows.domain.questions import Choice, Multi, Questions, Rating, Text
from whoknows.formats import Ledger

TOPIC = Choice(name="topic", entries=[Class("bug"), Class("billing")])
TAGS = Multi(name="tags", entries=[Class("ui"), Class("api"), Class("docs")])
QUALITY = Rating(name="quality", scale=(1, 5), tolerance=0.5)
FIX = Text(name="fix", required=False)
ALL = Questions([TOPIC, TAGS, QUALITY, FIX])


def values(reading):
    """By item and labeler, and then by question."""
    return {
        (answer.item, answer.labeler): {name: said.value for name, said in answer.answers.items()}
        for _, answer in reading.answers(Ledger())
    }
