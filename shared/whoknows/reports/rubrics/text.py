"""Texts are only counted."""

from whoknows.reports.rubrics.base import Rubric


class TextRubric(Rubric):
    @property
    def bands(self) -> list[str]:
        return ["written"]
