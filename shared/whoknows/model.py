"""The trained model as a download, and as a scikit-learn pipeline once it is loaded."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from whoknows.domain.items import Cell, Item
from whoknows.domain.questions import AnyQuestion, Choice, Questions
from whoknows.errors import InvalidInput
from whoknows.features import FeatureSpace, dump_space, load_space
from whoknows.features.fields import TEXT, as_item, field_names
from whoknows.features.pretrained import PretrainedSpace
from whoknows.features.space import Matrix, check_array
from whoknows.features.storage import pack, unpack
from whoknows.features.table import TableSpace
from whoknows.learning.classifier.logistic import Logistic
from whoknows.learning.trained import QuestionModel


def dump_model(
    space: FeatureSpace, logistic: Logistic, classes: Sequence[str], columns: Sequence[str]
) -> bytes:
    """One safetensors file. `columns` names a table's features, or else the items' fields."""
    return _dump(space, columns, _parts(logistic, classes))


def dump_models(
    space: FeatureSpace, models: Sequence[QuestionModel], columns: Sequence[str]
) -> bytes:
    """The same for any questions. The names of each one's parts begin with its number."""
    parts = {"questions": [model.question for model in models]}
    for at, model in enumerate(models):
        parts |= _parts(model.logistic, model.classes, f"{at}.")
    return _dump(space, columns, parts)


def _dump(space: FeatureSpace, columns: Sequence[str], parts: dict[str, Any]) -> bytes:
    return pack(
        {"space": np.frombuffer(dump_space(space), np.uint8), **parts, "columns": [*columns]}
    )


def _parts(logistic: Logistic, classes: Sequence[object], prefix: str = "") -> dict[str, Any]:
    return {
        f"{prefix}weights": logistic.weights.astype(np.float32),
        f"{prefix}bias": logistic.bias.astype(np.float32),
        f"{prefix}classes": list(classes),
    }


def load_model(
    source: bytes | str | PathLike[str], *, encoder: str | None = None, question: str | None = None
) -> Pipeline:
    """A fitted pipeline from a downloaded model's path or bytes, for all its questions or one.

    It takes a list of texts; fields as dicts or a data frame; rows, an array or a data frame; or
    images as paths or bytes.

    A file never chooses what is downloaded or run. So a model that was trained on an encoder
    other than the defaults loads only when `encoder` gives that encoder's hub name or folder.
    """
    with unpack(_read(source), "model") as parts:
        space = load_space(parts["space"].tobytes())
        columns = msgspec.convert(parts["columns"], list[str])
        if isinstance(space, TableSpace) and len(columns) not in (0, space.width):
            raise ValueError(f"it names {len(columns)} of its {space.width} columns")
        if "questions" in parts:
            learner = _learner(_models(parts, space.dims), question)
        else:
            classes = msgspec.convert(parts["classes"], list[str])
            if len(set(classes)) < len(classes):
                raise ValueError("a class is named twice")
            learner = TrainedLearner(_logistic(parts, "", space.dims, len(classes)), classes)
    if isinstance(space, PretrainedSpace):
        space = space.using(encoder)
    return Pipeline([("features", Features(space, columns)), ("learner", learner)])


def _logistic(parts: dict[str, Any], prefix: str, dims: int, scores: int) -> Logistic:
    check_array(weights := parts[f"{prefix}weights"], np.float32, dims, scores)
    check_array(bias := parts[f"{prefix}bias"], np.float32, max(1, scores))
    return Logistic(weights, bias)


def _models(parts: dict[str, Any], dims: int) -> list[QuestionModel]:
    models = []
    for at, question in enumerate(msgspec.convert(parts["questions"], list[AnyQuestion])):
        logistic = _logistic(parts, f"{at}.", dims, len(parts[f"{at}.bias"]))
        classes = msgspec.convert(parts[f"{at}.classes"], list[int])
        models.append(model := QuestionModel(question, logistic, classes))
        if not (question.has_consensus and model.is_current):
            raise ValueError(f"its learner does not fit the question {question.name!r:.80}")
        model.predict(np.zeros((1, dims), np.float32))  # Only the kind knows its scores' number.
    if not models:
        raise ValueError("it has no question")
    return models


def _learner(models: list[QuestionModel], question: str | None) -> Any:
    if question is not None:
        models = [models[Questions([model.question for model in models]).place(question)]]
    if len(models) == 1 and isinstance(models[0].question, Choice):
        return TrainedLearner(models[0].logistic, models[0].names)
    return TrainedQuestions(models)


class Features(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The project's feature space. `fit` changes nothing, so it can feed another classifier."""

    def __init__(self, space: FeatureSpace, columns: Sequence[str]) -> None:
        self.space = space
        self.columns = columns

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, inputs: Any, y: Any = None) -> Self:
        return self

    def transform(self, inputs: Any) -> Matrix:
        if self.space.reads == "features":
            rows = enumerate(self._rows(inputs))
            return self.space.transform([Item(str(n), features=_cells(n, row)) for n, row in rows])
        if (fitted := field_names(self.space)) or self.columns:
            names = {*(fitted or [TEXT]), *self.columns}  # The fit may have missed a rare one.
            return self.space.transform(_with_fields(inputs, names))
        values = _listed(inputs, f"{self.space.reads}s")
        if self.space.reads == "text":
            texts = enumerate(values)
            return self.space.transform([Item(str(n), text=_text(n, text)) for n, text in texts])
        items = [Item(str(n), image=str(n)) for n in range(len(values))]
        return self.space.transform(items, lambda n: _read(values[int(n)]))

    def _rows(self, table: Any) -> list[Any]:
        if hasattr(table, "columns"):
            if self.columns:
                table = table[_matched(self.columns, list(table.columns))]
            table = table.to_numpy().tolist()
        return _listed(table, "rows")


class Trained(BaseEstimator):  # type: ignore[misc]
    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, features: Matrix, y: Any) -> Self:
        raise InvalidInput("this model is trained; to train another, put one after `model[0]`")


class TrainedLearner(ClassifierMixin, Trained):  # type: ignore[misc]
    """The learner of a choice. `classes_` is in the project's order."""

    def __init__(self, logistic: Logistic, classes: Sequence[str]) -> None:
        self.logistic = logistic
        self.classes = classes

    @property
    def classes_(self) -> NDArray[np.object_]:
        return np.array(self.classes, dtype=object)

    def predict_proba(self, features: Matrix) -> Matrix:
        return self.logistic.proba(features)

    def predict(self, features: Matrix) -> NDArray[np.object_]:
        return np.asarray(self.classes_[self.predict_proba(features).argmax(axis=1)])


class TrainedQuestions(Trained):
    """The learner of a multi or a rating, or those of several questions."""

    def __init__(self, models: Sequence[QuestionModel]) -> None:
        self.models = models

    @property
    def questions_(self) -> list[str]:
        return [model.question.name for model in self.models]

    @property
    def classes_(self) -> NDArray[np.object_]:
        if len(self.models) > 1 or not (names := self.models[0].question.classes.names):
            raise AttributeError("only the model of one choice or of one multi has classes")
        return np.array(names, dtype=object)

    def predict(self, features: Matrix, *, details: bool = False) -> Any:
        """A value for each item, or with several questions a row of values.

        With `details`, a dict for each item, as the `labels` of the service's prediction.
        """
        found = [model.predict(features) for model in self.models]
        if details:
            return [
                dict(zip(self.questions_, row, strict=True)) for row in zip(*found, strict=True)
            ]
        values = np.array([np.fromiter((one["value"] for one in own), object) for own in found])
        values = values.astype(float) if all(isinstance(v, float) for v in values.flat) else values
        return values.T if len(values) > 1 else values[0]

    @available_if(lambda self: hasattr(self, "classes_"))  # type: ignore[untyped-decorator]
    def predict_proba(self, features: Matrix) -> Matrix:
        """Each class's own chance. They need not sum to 1."""
        return np.array(
            [[*one["probabilities"].values()] for one in self.models[0].predict(features)]
        )


def _read(source: Any) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    try:
        return Path(source).read_bytes()
    except (OSError, TypeError, ValueError) as error:
        raise InvalidInput(f"expected bytes or the path of a file: {error}") from error


def _matched(wanted: Sequence[str], given: list[Any]) -> list[Any]:
    """The frame's name for each column. As in an import, letter case and outer spaces are free."""
    spellings = defaultdict(list)
    for name in given:
        spellings[str(name).strip().casefold()].append(name)
    matched = []
    for column in wanted:
        alike = spellings[column.strip().casefold()]
        alike = [name for name in alike if str(name) == column] or alike
        if len(alike) != 1:
            raise InvalidInput(
                f"the data frame has {len(alike) or 'no'} columns named {column!r}; "
                "it needs one, or pass an array to go by position"
            )
        matched += alike
    return matched


def _listed(values: Any, what: str) -> list[Any]:
    """Refuses what would be iterated wrongly: a string by letters, a data frame by its header."""
    wrong = isinstance(values, str | bytes | dict) or hasattr(values, "columns")
    if wrong or not np.iterable(values):
        raise InvalidInput(f"expected a list of {what}, not a {type(values).__name__}")
    return list(values)


def _with_fields(inputs: Any, names: set[str]) -> list[Item]:
    """An item's own text goes by `text`, unless a field has that name."""
    meant = {name or "text": name for name in sorted(names)}
    if hasattr(inputs, "columns"):
        table = inputs[_matched(list(meant), list(inputs.columns))].to_numpy().tolist()
        inputs = [dict(zip(meant, row, strict=True)) for row in table]
    items = []
    for n, value in enumerate(_listed(inputs, "dicts of fields")):
        if isinstance(value, Mapping) and value.keys() <= meant.keys():
            texts = {meant[name]: _text(n, text) for name, text in value.items()}
        elif not isinstance(value, Mapping) and (len(names) == 1 or TEXT in names):
            texts = {min(names): _text(n, value)}
        else:
            raise InvalidInput(f"row {n} must be a dict with only the keys {list(meant)}")
        items.append(as_item(str(n), texts))
    return items


def _text(row: int, value: Any) -> str:
    if not isinstance(value, str) and not _is_blank(value):
        raise InvalidInput(f"row {row} is a {type(value).__name__}; this model reads texts")
    return value if isinstance(value, str) else ""


def _cells(row: int, values: Any) -> list[Cell]:
    return [_cell(value) for value in _listed(values, f"values in row {row}")]


def _cell(value: Any) -> Cell:
    if _is_blank(value):
        return None
    return float(value) if isinstance(value, Real | np.bool_) else str(value)


def _is_blank(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas is optional.
