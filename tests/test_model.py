from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from whoknows.errors import InvalidInput
from whoknows.features import fit_space
from whoknows.items import Item
from whoknows.learning.logistic import LogisticLearner
from whoknows.model import dump_model, load_model


def png(colour):
    file = BytesIO()
    Image.new("RGB", (9, 9), colour).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("field", "values", "inputs"),
    [
        ("text", ["很好", "太差"], ["很好", "太差"]),
        ("features", [[1.0, "a"], [None, "b"]], pd.DataFrame({"y": ["a", "b"], "x": [1, None]})),
        ("image", ["red", "blue"], [png("red"), png("blue")]),
    ],
)
def test_a_download_predicts_as_the_project_does(field, values, inputs):
    items = [Item(str(n), **{field: value}) for n, value in enumerate(values)]
    space = fit_space(items, seed=0, load_image=png)
    vectors = space.transform(items, png)
    logistic = LogisticLearner().fit(vectors, np.eye(2, dtype=np.float32))
    data = dump_model(space, logistic, ["yes", "no"], ["x", "y"])
    model = load_model(data)
    assert list(model.predict(inputs)) == ["yes", "no"]
    np.testing.assert_allclose(model.predict_proba(inputs), logistic.proba(vectors), atol=1e-6)
    with pytest.raises(InvalidInput, match="damaged"):
        load_model(data[:-9])
