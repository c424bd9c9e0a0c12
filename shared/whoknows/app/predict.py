"""Putting a project's stored model to use on new items."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256

import numpy as np

from whoknows.domain.images import check_image
from whoknows.domain.item_schema import SchemaBuilder
from whoknows.domain.items import Item
from whoknows.domain.validation import check_item
from whoknows.errors import Conflict, InvalidInput, TooLarge
from whoknows.features import load_space
from whoknows.schemas.items import Prediction, Unlabelled
from whoknows.store import models
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

# A space changes rarely, and a pretrained one takes a second to load.
_load_space = lru_cache(maxsize=4)(load_space)


class Predictor:
    def __init__(self, project: ProjectStore, state: ProjectState) -> None:
        self.logistic, classes, space = models.read(project)
        if not set(classes) <= set(state.classes.live):
            raise Conflict("the model is being retrained for the new classes; try again shortly")
        self.classes = [state.classes.entries[index].name for index in classes]
        self.space, self.item_schema = _load_space(space), state.item_schema

    def download(self) -> bytes:
        from whoknows.model import dump_model

        names = self.item_schema.fields if self.space.reads == "text" else self.item_schema.columns
        return dump_model(self.space, self.logistic, self.classes, names)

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
        proba = self.logistic.proba(self.space.transform(items, images.__getitem__))
        return [
            Prediction(
                label=self.classes[best],
                confidence=row[best],
                probabilities=dict(zip(self.classes, row, strict=True)),
            )
            for best, row in zip(np.argmax(proba, axis=1), proba.tolist(), strict=True)
        ]
