"""A project's way from the built-in features to the default models, which are the real ones."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images
from tests.support import cli, exported, settings_of

from whoknows.app import embeddings, mirror, spaces
from whoknows.app.blobs import blobs_of
from whoknows.app.tasks import embed
from whoknows.domain.items import Item
from whoknows.features import defaults, vectorize
from whoknows.features.encoders import TextEncoder
from whoknows.features.hub import IMAGE_ENCODER, TEXT_ENCODER
from whoknows.model import load_model
from whoknows.store import projects
from whoknows.store.connection import Store

PETS = ["the cat is on the mat", "the dog wants a walk"]


def pets(count, start=0):
    return [{"id": f"i{n}", "text": f"{PETS[n % 2]} {n}"} for n in range(start, start + count)]


@pytest.fixture(autouse=True)
def encoded(monkeypatch):
    """The ids of the items that the model has read. Each run of the task reads four."""
    monkeypatch.delenv("WHOKNOWS_PRETRAINED")
    monkeypatch.setattr(embed, "RUN_SECONDS", -1)
    monkeypatch.setattr(embed, "_unavailable", {})
    monkeypatch.setitem(embed.STEP, "text", 4)
    monkeypatch.setattr(embeddings, "BLOCK", 5)
    monkeypatch.setattr(spaces, "SMALL_POOL", 3 * spaces.SLOWER["text"])
    ids, encode = [], TextEncoder.encode

    def noting(model, items, load_image):
        ids.extend(item.id for item in items if item.id.startswith("i"))
        return encode(model, items, load_image)

    monkeypatch.setattr(TextEncoder, "encode", noting)
    return ids


def test_labeling_starts_on_words_and_the_model_arrives(quiet, make_project, hire, encoded):
    project = make_project(pets(12))
    quiet.run("plan", project)
    status = project.status()
    assert (status.features.encoder, status.features.encoded, status.pending) == (None, 0, 1)
    assert not encoded
    assert hire(project).work(lambda item: "cat" if "cat" in item.text else "dog", limit=6) == 6

    quiet.run("embed", project)
    assert project.status().features.encoded == 4
    assert "has read 4 of 12 items" in cli("status", project.id, service=quiet).stdout
    for _ in range(2):
        quiet.run("embed", project)
    assert project.status().features.encoded == 12
    features = quiet.learn(project).features
    assert (features.encoder, features.encoded) == (TEXT_ENCODER, None)

    served = project.predict(new := ["a kitten", "a puppy"])
    assert [prediction.label for prediction in served] == ["cat", "dog"]
    expected = [list(prediction.probabilities.values()) for prediction in served]
    for model in (project.model(), load_model(b"".join(project.export("model", None)))):
        np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-5)


def test_the_classes_names_label_a_project_that_has_no_answer(quiet, make_project):
    project = make_project(pets(12), classes=["A", "B"])
    quiet.learn(project)
    project.change_class("A", rename_to="kitten")
    project.change_class("B", description="About puppies")
    assert quiet.learn(project).answers == 0
    rows = exported(project)
    assert [row["label"] for row in rows] == ["kitten", "B"] * 6
    assert {(row["source"], row["state"]) for row in rows} == {("model", "open")}
    new = ["my cat sleeps", "my dog barks"]
    assert [prediction.label for prediction in project.predict(new)] == ["kitten", "B"]
    assert project.model().predict(new).tolist() == ["kitten", "B"]


@pytest.mark.parametrize("blob_url", [None, "memory://blobs"], ids=["folder", "object store"])
def test_each_item_is_read_once_as_the_pool_grows(
    quiet, make_project, encoded, monkeypatch, blob_url
):
    if blob_url:
        settings = settings_of(quiet.service).model_copy(update={"blob_url": blob_url})
        monkeypatch.setattr(quiet, "store", Store(settings, lambda *_: None))
    project = make_project(pets(21))
    quiet.learn(project)
    for start, count, at_once in [(21, 1, True), (22, 3, True), (25, 9, False)]:
        project.add_items(pets(count, start))
        quiet.run("plan", project)
        assert project.status().features.encoder == (TEXT_ENCODER if at_once else None)
    assert quiet.learn(project).features.encoder == TEXT_ENCODER
    assert encoded == [item["id"] for item in pets(34)]

    rows = mirror._mirrors[project.id].vectors.matrix(34)
    offline = vectorize([Item(**item) for item in pets(34)], seed=0, encoder="auto")
    np.testing.assert_allclose(rows @ rows.T, offline @ offline.T, atol=1e-2)


def test_photographs_need_no_setting_and_no_conversion(quiet, make_project):
    project = make_project(0, classes=["china", "flower"])
    files = sorted(map(Path, load_sample_images().filenames))
    for file in files:
        path = f"/v1/projects/{project.id}/imports?filename={file.name}"
        quiet.request("POST", path, content=file.read_bytes())
    assert quiet.learn(project).features.encoder == IMAGE_ENCODER
    for found, file in zip(project.items(), files, strict=True):
        project.review(found.item.id, file.stem)
    quiet.learn(project)
    new = []
    for file in files:
        Image.open(file).convert("L").rotate(10).save(grey := BytesIO(), "JPEG")
        new.append(grey.getvalue())
    served = project.predict([{"image": b64encode(image).decode()} for image in new])
    assert [p.label for p in served] == project.model().predict(new).tolist() == ["china", "flower"]


def test_nobody_is_told_done_while_the_model_is_on_its_way(quiet, make_project, hire):
    project = make_project([item | {"label": "cat"} for item in pets(2)])
    labeler = hire(project)
    labeler.queries()
    quiet.run("plan", project)
    assert labeler.queries().reason == "learning"
    quiet.learn(project)
    assert labeler.queries().status == "done"


def test_lost_files_are_made_again_in_the_background(quiet, make_project, encoded):
    project = make_project(pets(12))
    quiet.learn(project)
    blobs_of(quiet.store.project(project.id)).remove()
    del mirror._mirrors[project.id]
    project.change(budget=99)
    quiet.run("plan", project)
    assert (len(encoded), project.status().features.encoder) == (12, None)
    assert quiet.learn(project).features.encoder == TEXT_ENCODER


def test_a_model_that_cannot_be_had_is_done_without_and_tried_again(
    quiet, make_project, monkeypatch
):
    project = make_project(pets(6))
    with monkeypatch.context() as offline:
        offline.setattr(defaults, "TEXT_ENCODER", "/not/here")
        status = quiet.learn(project)
    assert (status.pending, status.errors, status.features.encoder) == (0, {}, None)
    assert status.features.summary.startswith("word features alone, as /not/here could not be")

    quiet.run("embed", project)
    assert project.status().pending == 0
    stored = quiet.store.project(project.id)
    stored.redis.hset(stored.key(), "embed:retry_at", 1)  # As time would.
    quiet.run("embed", project)
    assert quiet.learn(project).features.encoder == TEXT_ENCODER


def test_another_language_is_left_to_words_until_english_prevails(quiet, make_project, encoded):
    project = make_project([{"id": f"i{n}", "text": "Die Katze schläft"} for n in (100, 101)])
    assert "do not look like English" in quiet.learn(project).features.summary
    assert not encoded
    project.add_items(pets(8))
    assert quiet.learn(project).features.encoder == TEXT_ENCODER


@pytest.mark.parametrize("setting", ["none", None])
def test_a_project_can_go_back_to_words_alone(quiet, make_project, setting):
    project = make_project(pets(6))
    quiet.learn(project)
    project.change(encoder=setting)
    assert quiet.learn(project).features.summary == "word features"
    assert blobs_of(quiet.store.project(project.id)).names("embeddings") == []


def test_a_named_model_that_fails_is_an_error_and_learning_goes_on(quiet, make_project):
    project = make_project(pets(6), encoder="/not/here")
    for task in ("plan", "embed"):
        quiet.run(task, project)
    assert "no such folder" in project.status().errors["embed"]
    assert not projects.read(quiet.store.project(project.id)).plan_due


def test_fields_that_come_later_are_read_as_offline(quiet, make_project, hire, encoded):
    """Blocks of five then hold items with one text, with two and with three."""
    project = make_project(pets(7))
    quiet.learn(project)
    fields = [{"seen": PETS[n % 2]} | ({"more": "it is warm"} if n % 3 else {}) for n in range(6)]
    later = [item | {"fields": more} for item, more in zip(pets(6, 7), fields, strict=True)]
    project.add_items(later)
    hire(project).work(lambda item: "cat" if "cat" in item.text else "dog", limit=8)
    assert quiet.learn(project).features.encoder == TEXT_ENCODER
    assert len(encoded) == 13

    items = [Item(**item) for item in pets(7) + later]
    expected = vectorize(items, seed=project.status().settings.seed, encoder=TEXT_ENCODER)
    held = mirror._mirrors[project.id].vectors.matrix(13)
    np.testing.assert_allclose(held @ held.T, expected @ expected.T, atol=0.05)
    asked = {"items": [{"text": later[1]["text"], "fields": fields[1]}]}
    (served,) = quiet.request("POST", f"/v1/projects/{project.id}/predict", json=asked).json()[
        "predictions"
    ]
    downloaded = project.model().predict_proba([{"text": later[1]["text"], **fields[1]}])
    assert downloaded[0].tolist() == pytest.approx([*served["probabilities"].values()], abs=1e-4)
