"""What a report needs of each kind of question. Each is one module here, with a `Rubric`."""

from whoknows.learning.kinds.base import Kind
from whoknows.learning.kinds.choice import ChoiceKind
from whoknows.learning.kinds.multi import MultiKind
from whoknows.learning.kinds.rating import RatingKind
from whoknows.learning.kinds.text import TextKind
from whoknows.reports.rubrics.base import Rubric
from whoknows.reports.rubrics.choice import ChoiceRubric
from whoknows.reports.rubrics.multi import MultiRubric
from whoknows.reports.rubrics.rating import RatingRubric
from whoknows.reports.rubrics.text import TextRubric

RUBRICS: dict[type[Kind], type[Rubric]] = {
    ChoiceKind: ChoiceRubric,
    MultiKind: MultiRubric,
    RatingKind: RatingRubric,
    TextKind: TextRubric,
}


def rubric_of(kind: Kind) -> Rubric:
    return RUBRICS[type(kind)](kind)
