"""Putting a project's stored model to use on new items."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Any

from whoknows.domain.images import check_image
from whoknows.domain.item_schema import SchemaBuilder
from whoknows.domain.items import Item
from whoknows.domain.validation import check_item
from whoknows.errors import Conflict, InvalidInput, TooLarge
from whoknows.features import load_space
from whoknows.learning.trained import QuestionModel
from whoknows.schemas.items import Prediction, Unlabelled
from whoknows.store import models
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

# A space changes rarely, and a pretrained one takes a second to load.
_load_space = lru_cache(maxsize=4)(load_space)


class Predictor:
    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        if not any(question.has_consensus for question in state.questions):
            raise Conflict("there is no model: the project asks only for texts")
        if not (stored := models.read_all(project)):
            raise Conflict("there is no model yet: it needs at least one label")
        self.models = [QuestionModel(state.questions[at], *own[:2]) for at, own in stored.items()]
        if not all(model.is_current for model in self.models):
            raise Conflict("the model is being retrained for the new classes; try again shortly")
        self.space = _load_space(stored[min(stored)].space)
        self.item_schema, self.lone_choice = state.item_schema, state.questions.lone_choice

    def download(self) -> bytes:
        from whoknows.model import dump_model, dump_models

        names = self.item_schema.fields if self.space.reads == "text" else self.item_schema.columns
        if self.lone_choice:  # Older releases can load this one.
            return dump_model(self.space, self.models[0].logistic, self.models[0].names, names)
        return dump_models(self.space, self.models, names)

    def predict(self, unlabelled: Sequence[Unlabelled]) -> list[Prediction]:
        schema_builder, items, images = SchemaBuilder(self.item_schema, []), [], {}
        for at, content in enumerate(unlabelled):
            try:
                name = None
                if content.image is not None:
                    check_image(content.image)
                    images[name := sha256(content.image).hexdigest()] = content.image
                item = Item(
                    str(at),
                    content.text,
                    content.cells(self.item_schema.columns),
                    name,
                    fields=content.fields,
                )
                check_item(item)
                items.append(schema_builder.fit(item))
            except (InvalidInput, TooLarge) as error:
                raise type(error)(f"items[{at}]: {error}") from None
        features = self.space.transform(items, images.__getitem__)
        found = {model.question.name: model.predict(features) for model in self.models}
        return [
            self._prediction({name: own[at] for name, own in found.items()})
            for at in range(len(items))
        ]

    def _prediction(self, found: dict[str, dict[str, Any]]) -> Prediction:
        short = {}
        if self.lone_choice:
            own = found[self.lone_choice.name]
            short = {"label": own["value"], "confidence": own["confidence"]}
            short["probabilities"] = own.pop("probabilities")
        labels = {name: own | {"source": "model"} for name, own in found.items()}
        return Prediction.model_validate(short | {"labels": labels})
