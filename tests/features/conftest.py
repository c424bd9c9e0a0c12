"""Tiny ONNX models, laid out in a folder as exported ones are."""

import json
from io import BytesIO

import onnx
import onnx.parser
import pytest
from PIL import Image

from whoknows.features.encoders import load_encoder

VOCABULARY = ["[UNK]", "kitten", "cat", "puppy", "dog"]
# A kitten is a cat and a puppy is a dog, which no spelling could tell.
WORDS = """
words (int64[n, t] input_ids, int64[n, t] attention_mask) => (float[n, t, 3] last_hidden_state)
<float[5, 3] table = {0,0,1, 1,0,0, 1,0,0, 0,1,0, 0,1,0}>
{ last_hidden_state = Gather(table, input_ids) }
"""
COLOURS = """
colours (float[n, 3, 8, 8] pixel_values) => (float[n, 3, 8, 8] last_hidden_state)
{ last_hidden_state = Identity(pixel_values) }
"""


def save(folder, graph, files):
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + graph)
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    load_encoder.cache_clear()
    return str(folder)


@pytest.fixture
def text_encoder(tmp_path):
    def make(graph=WORDS, vocabulary=VOCABULARY, files=None):
        tokenizer = {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "WhitespaceSplit"},
            "model": {
                "type": "WordPiece",
                "vocab": {word: id for id, word in enumerate(vocabulary)},
                "unk_token": "[UNK]",
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
            },
        }
        return save(tmp_path / "words", graph, {"tokenizer.json": tokenizer, **(files or {})})

    return make


@pytest.fixture
def image_encoder(tmp_path):
    def make(graph=COLOURS, **changes):
        config = {"size": 8, "image_mean": [0.5] * 3, "image_std": [0.5] * 3} | changes
        return save(tmp_path / "colours", graph, {"preprocessor_config.json": config})

    return make


@pytest.fixture(scope="session")
def picture():
    """The bytes of an image file. With one argument, it serves as `load_image` for colours."""

    def picture(image, format="PNG", **options):
        image = Image.new("RGB", (20, 12), image) if isinstance(image, str) else image
        image.save(file := BytesIO(), format, **options)
        return file.getvalue()

    return picture
