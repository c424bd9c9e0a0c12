import json
import pickle
from contextlib import suppress
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.features import fit_space
from whoknows.features.storage import pack, unpack
from whoknows.learning.classifier.logistic import LogisticLearner
from whoknows.model import dump_model, load_model


def png(colour):
    file = BytesIO()
    Image.new("RGB", (9, 9), colour).save(file, "PNG")
    return file.getvalue()


POOLS = {
    "text": ["很好", "太差"] * 2,
    "features": [[1.0, "a"], [None, "b"], [2.0, "a"], [9.0, "b"]],
    "image": ["red", "blue"] * 2,
}
INPUTS = POOLS | {"image": [png(colour) for colour in POOLS["image"]]}


def train(field):
    items = [Item(str(n), **{field: value}) for n, value in enumerate(POOLS[field])]
    space = fit_space(items, seed=0, load_image=png)
    vectors = space.transform(items, png)
    logistic = LogisticLearner().fit(vectors, np.eye(2, dtype=np.float32)[[0, 1, 0, 1]])
    columns = ["kilos", "kind"] if field == "features" else []
    return dump_model(space, logistic, ["yes", "no"], columns), logistic.proba(vectors)


@pytest.fixture(scope="module")
def files():
    return {field: train(field)[0] for field in POOLS}


def altered(data, space=None, **changes):
    with unpack(data, "model") as parts:
        if space:
            with unpack(parts["space"].tobytes(), "space") as inner:
                parts["space"] = np.frombuffer(pack(inner | space), np.uint8)
        return pack(parts | changes)


@pytest.mark.parametrize("field", POOLS)
def test_a_download_predicts_as_the_project_does(field, tmp_path):
    data, proba = train(field)
    (path := tmp_path / "model").write_bytes(data)
    model = load_model(path)
    assert list(model.predict(INPUTS[field])) == ["yes", "no"] * 2
    assert list(model.classes_) == ["yes", "no"]
    np.testing.assert_allclose(model.predict_proba(INPUTS[field]), proba, atol=1e-6)
    assert model.predict([]).shape == (0,)


def test_images_may_be_paths(files, tmp_path):
    (path := tmp_path / "a.png").write_bytes(png("blue"))
    assert list(load_model(files["image"]).predict([path, str(path)])) == ["no", "no"]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[["kind", "kilos"]].assign(label="no", id=range(4)),
        lambda frame: frame.rename(columns={"kilos": " Kilos", "kind": "KIND"}),
        lambda frame: frame.assign(Kilos=0),
        lambda frame: frame.astype({"kilos": "Int64", "kind": "category"}),
        lambda frame: frame.astype({"kilos": "string"}),
        lambda frame: frame.to_numpy(),
    ],
    ids=["order", "spelling", "exact name", "nullable", "strings", "array"],
)
def test_a_data_frame_is_read_by_column_name(files, change):
    model = load_model(files["features"])
    frame = change(pd.DataFrame(POOLS["features"], columns=["kilos", "kind"]))
    assert np.array_equal(model.predict_proba(frame), model.predict_proba(POOLS["features"]))


@pytest.mark.parametrize(
    ("field", "inputs", "cause"),
    [
        ("features", pd.DataFrame({"kilos": [1], "sort": ["a"]}), "no columns named 'kind'"),
        ("features", pd.DataFrame(columns=["kilos", "kind", "kind"]), "2 columns named 'kind'"),
        ("features", [1.0, "a"], "list of values in row 0"),
        ("features", [[1.0, "a"], [1.0]], "'1' has 1 features; expected 2"),
        ("text", "one text", "list of texts, not a str"),
        ("text", pd.DataFrame({"text": ["a"]}), "list of texts, not a DataFrame"),
        ("text", ["a", b"b"], "row 1 is a bytes"),
        ("image", ["absent.png"], r"absent\.png"),
    ],
)
def test_input_that_would_be_misread_is_refused(files, field, inputs, cause):
    with pytest.raises(InvalidInput, match=cause):
        load_model(files[field]).predict(inputs)


def test_the_features_feed_another_classifier(files):
    model, truth = load_model(files["text"]), [0, 1] * 2
    other = make_pipeline(model[0], GaussianNB())
    assert cross_val_score(other, POOLS["text"], truth, cv=2).tolist() == [1, 1]
    with pytest.raises(InvalidInput, match="is trained"):
        model.fit(POOLS["text"], truth)


@pytest.mark.parametrize(
    ("field", "changes"),
    [
        ("text", {"classes": ["a", "a"]}),
        ("text", {"classes": ["a"]}),
        ("text", {"classes": "ab"}),
        ("text", {"bias": np.array([0, np.nan], np.float32)}),
        ("text", {"weights": np.full((256, 2), 3e38, np.float32)}),
        ("text", {"space": {"kind": "os.system"}}),
        ("text", {"space": {"unseen": 1e300}}),
        ("text", {"space": {"codes": [[1]]}}),
        ("image", {"space": {"gain": 1e300}}),
        ("features", {"columns": ["kilos"]}),
        ("features", {"space": {"blanks": [2]}}),
        ("features", {"space": {"categories": [[-1, "a"], [1, "b"]]}}),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(files, field, changes):
    load_model(altered(files[field]))
    with pytest.raises(InvalidInput, match="damaged"):
        load_model(altered(files[field], **changes))


def test_a_file_of_another_kind_is_refused(files):
    def holding(text):
        return safetensors.numpy.save({"json": np.frombuffer(text.encode(), np.uint8)})

    for data in (
        b"",
        files["text"][:-9],
        b"\xff" * 64,
        pickle.dumps(GaussianNB()),
        safetensors.numpy.save({"weights": np.eye(2)}),
        holding(json.dumps({"format": 1, "space": "text"})),
        holding('{"format": ' + "[" * 200_000),
    ):
        with pytest.raises(InvalidInput, match="not a whoknows model"):
            load_model(data)


def test_a_newer_format_is_named(files):
    with pytest.raises(InvalidInput, match=r"format 2.*install the version that wrote it"):
        load_model(altered(files["text"], format=2))


@settings(max_examples=300)
@given(field=st.sampled_from(list(POOLS)), data=st.data())
def test_a_changed_byte_is_refused_or_leaves_probabilities(files, field, data):
    file = bytearray(files[field])
    file[data.draw(st.integers(0, len(file) - 1))] ^= data.draw(st.integers(1, 255))
    with suppress(InvalidInput):
        proba = load_model(file).predict_proba(INPUTS[field])
        np.testing.assert_allclose(proba.sum(axis=1), 1, atol=1e-5)


def test_a_model_takes_fields_as_dicts_or_a_frame():
    items = [Item("", "why", fields={"a": "good", "b": "bad"}), Item("", fields={"b": "good"})]
    space = fit_space(items, seed=0)
    logistic = LogisticLearner().fit(space.transform(items), np.eye(2, dtype=np.float32))
    model = load_model(dump_model(space, logistic, ["yes", "no"], ["a", "b"]))
    dicts = [{"b": "bad", "a": "good", "text": "why"}, {"b": "good"}]
    for inputs in (dicts, pd.DataFrame(dicts).assign(other=1)):
        np.testing.assert_allclose(model[0].transform(inputs), space.transform(items))
        assert model.predict(inputs).tolist() == ["yes", "no"]
    with pytest.raises(InvalidInput, match="row 1 must be a dict with only the keys"):
        model.predict([{"a": "good"}, {"A ": "good"}])
