"""What models have said of some items, for their histories."""

from collections import defaultdict
from collections.abc import Sequence
from math import isnan

from whoknows.learning.arrays import NONE
from whoknows.schemas.predictions import PredictionRecord
from whoknows.store import members, predictions
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState


def about(
    project: ProjectStore, state: ProjectState, items: Sequence[int]
) -> defaultdict[int, list[PredictionRecord]]:
    found = defaultdict(list)
    for model in members.read(project, list(state.models)):
        for at, said in predictions.read_at(project, state, model.index, items).items():
            question = state.questions[at]
            for item, code, confidence in zip(items, *said, strict=True):
                if code != NONE:
                    record = PredictionRecord(
                        model=model.id,
                        question=question.name,
                        label=question.show(int(code)),
                        # By way of its shortest text, or a float32's 0.9 would read 0.899999976.
                        confidence=None if isnan(confidence) else float(str(confidence)),
                        excluded=model.excluded,
                    )
                    found[item].append(record)
    return found
