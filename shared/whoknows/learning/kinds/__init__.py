"""How each kind of question is learned. Each is one package here, with the methods of `base`."""

from typing import TYPE_CHECKING

import numpy as np

from whoknows.domain.questions import Question
from whoknows.domain.questions.base import SCALE, Records
from whoknows.learning.arrays import Floats
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.kinds.base import Kind, Values
from whoknows.learning.kinds.choice import ChoiceKind
from whoknows.learning.kinds.multi import MultiKind
from whoknows.learning.kinds.rating import RatingKind
from whoknows.learning.kinds.text import TextKind

if TYPE_CHECKING:
    from whoknows.learning.plan import Labels

KINDS: dict[str, type[Kind]] = {
    "choice": ChoiceKind,
    "multi": MultiKind,
    "rating": RatingKind,
    "text": TextKind,
}


def records(question: Question, kind: Kind, labels: "Labels") -> Records:
    """What is believed of each item, as `question.summarise` takes it."""
    packed = _pack(question, kind, labels.values, labels.confidence)
    packed["source"], packed["state"] = labels.source, labels.state
    return packed


def predict(question: Question, model: Logistic, classes: list[int], features: Floats) -> Records:
    """`classes` holds the lasting index of each class that the model was trained with."""
    kind = KINDS[question.kind].of(question, {})
    kind.classes = classes
    return _pack(question, kind, *kind.read(model.scores(features)))


def _pack(question: Question, kind: Kind, values: Values, confidence: Floats) -> Records:
    packed: Records = np.zeros(len(values), question.layout(len(question.classes.entries)))
    kind.store(values, packed)
    packed["confidence"] = np.rint(np.nan_to_num(confidence) * SCALE)
    return packed
