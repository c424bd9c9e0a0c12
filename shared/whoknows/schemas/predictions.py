"""A model's predictions, going in and in an item's history."""

from pydantic import BaseModel, ConfigDict, Field

from whoknows.domain import limits
from whoknows.domain.names import Name
from whoknows.domain.questions import LABEL, Value
from whoknows.schemas.common import Body, ItemId, Share
from whoknows.schemas.questions import AnyValue


class NewPrediction(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    item: ItemId = Field(examples=["ticket-1"])
    question: Name | None = Field(default=None, description="Where the project has several.")
    label: AnyValue = Field(examples=["billing"])
    confidence: Share | None = Field(default=None, description="It need not be calibrated.")


class NewPredictions(Body):
    model: Name = Field(examples=["my-llm"], description="It is added if the project lacks it.")
    predictions: list[NewPrediction] = Field(min_length=1, max_length=limits.ITEMS_PER_CALL)


class PredictionsAdded(BaseModel):
    added: int = 0
    changed: int = Field(default=0, description="They replaced others by the same model.")
    existing: int = Field(default=0, description="The project already had them as they are.")


class PredictionRecord(BaseModel):
    model: str
    question: str = LABEL
    label: Value
    confidence: float | None
    excluded: bool
