"""A question's trained learner, as the service and a downloaded model both use it."""

from typing import Any, NamedTuple

from whoknows.domain.questions import AnyQuestion, Choice
from whoknows.learning import kinds
from whoknows.learning.arrays import Floats
from whoknows.learning.classifier.logistic import Logistic


class QuestionModel(NamedTuple):
    question: AnyQuestion
    logistic: Logistic
    classes: list[int]
    """The lasting index of each class that it was trained with."""

    @property
    def is_current(self) -> bool:
        """False once one of those was merged into another."""
        return set(self.classes) <= set(self.question.classes.live)

    @property
    def names(self) -> list[str]:
        return [self.question.classes.entries[index].name for index in self.classes]

    def predict(self, features: Floats) -> list[dict[str, Any]]:
        """For each item its `value`, its `confidence`, and what else its kind says."""
        if isinstance(self.question, Choice):  # Its stored record has no room for every class.
            names, proba = self.names, self.logistic.proba(features)
            return [
                {
                    "value": names[best],
                    "confidence": row[best],
                    "probabilities": dict(zip(names, row, strict=True)),
                }
                for best, row in zip(proba.argmax(axis=1), proba.tolist(), strict=True)
            ]
        records = kinds.predict(self.question, self.logistic, self.classes, features)
        columns = self.question.summarise(records)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
