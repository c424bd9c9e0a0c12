"""Pretrained models in ONNX form, from a local folder or the Hugging Face Hub."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image, ImageOps

from whoknows.domain.items import Item
from whoknows.errors import InvalidInput, WhoknowsError
from whoknows.features import dinov2, pooling
from whoknows.features.fields import texts_of
from whoknows.features.hub import folder_of
from whoknows.features.images import open_image
from whoknows.features.network import Network, find_graph
from whoknows.features.space import LoadImage, Matrix, Readable, unit_rows

TOKENS: Final = 256  # What sentence-transformers reads of a text with its MiniLM models.
BATCH: Final = 32


class TextEncoder:
    """A sentence model."""

    def __init__(self, folder: Path, first_release: bool) -> None:
        from tokenizers import Tokenizer, Truncation

        self._network = Network(find_graph(folder), "sentence_embedding")
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=TOKENS)
        self._tokenizer = tokenizer.compile()
        self._modes = pooling.read_modes(folder, first_release=first_release)
        self.probe = self._run([self.tokens("Who knows?")])[0]

    def tokens(self, text: str) -> list[int]:
        """Those that the model reads."""
        return self._tokenizer.encode(text[: 32 * TOKENS].encode(errors="replace").decode()).ids

    def encode(self, items: Sequence[Item], load_image: LoadImage | None) -> Matrix:
        """Each of an item's texts is read by itself, so a long one cannot hide the next."""
        # Texts of one length go together: no work is spent on padding.
        alike, most = defaultdict(list), 1
        for row, item in enumerate(items):
            texts = texts_of(item).values() if item.fields else [item.text or ""]
            most = max(most, len(texts))
            for place, text in enumerate(texts):
                if ids := self.tokens(text):
                    alike[len(ids)].append((row, place, ids))
        vectors = np.zeros((len(items), most, len(self.probe)), np.float32)
        for group in alike.values():
            for start in range(0, len(group), BATCH):
                rows, places, batch = zip(*group[start : start + BATCH], strict=True)
                vectors[rows, places] = self._run(batch)
        return vectors.reshape(len(items), most * len(self.probe))

    def _run(self, batch: Sequence[list[int]]) -> Matrix:
        ids = np.array(batch, np.int64)
        output = self._network.run(
            input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids)
        )
        return unit_rows(pooling.pool(output, self._modes) if output.ndim == 3 else output)


class ImageEncoder:
    """An image model, which is shown the central square of each image."""

    def __init__(self, folder: Path) -> None:
        graph = None if dinov2.is_dinov2(folder) else find_graph(folder)
        config = json.loads((folder / "preprocessor_config.json").read_bytes())
        # Some configurations carry a crop size that they do not use.
        size = (config.get("do_center_crop", True) and config.get("crop_size")) or config["size"]
        self._side = size if isinstance(size, int) else min(filter(None, size.values()))
        normalized = config.get("do_normalize", True)
        self._mean = np.array(config["image_mean"] if normalized else 0)
        self._deviation = np.array(config["image_std"] if normalized else 1)
        self._network = Network(
            graph or dinov2.build_graph(folder, self._side), "image_embeds", "pooler_output"
        )
        self.probe = self._run(Image.radial_gradient("L").convert("RGB"))

    def encode(self, items: Sequence[Item], load_image: LoadImage | None) -> Matrix:
        vectors = np.empty((len(items), len(self.probe)), np.float32)
        for vector, item in zip(vectors, items, strict=True):
            vector[:] = self._run(open_image(item, load_image, self._side))
        return vectors

    def _run(self, image: Image.Image) -> Matrix:
        square = np.asarray(ImageOps.fit(image, (self._side, self._side))) / 255
        pixels = ((square - self._mean) / self._deviation).transpose(2, 0, 1).astype(np.float32)
        output = self._network.run(pixel_values=pixels[None])
        if output.ndim == 3:
            # A transformer has a square of patches, and often a token before them for the whole.
            only_patches = math.sqrt(output.shape[1]).is_integer()
            output = output.mean(axis=1) if only_patches else output[:, 0]
        if output.ndim == 4:  # A convolutional network has a vector for each place.
            output = output.mean(axis=(2, 3))
        return np.asarray(unit_rows(output)[0])


@lru_cache(maxsize=4)
def load_encoder(
    name: str, reads: Readable, *, first_release: bool = False
) -> TextEncoder | ImageEncoder:
    """The model, which has been run once. Its `probe` is its vector of a fixed input.

    With `first_release` a text's tokens are pooled as they were for the spaces of release 0.1.0.
    """
    if not find_spec("onnxruntime"):  # Said before a download that would be of no use.
        raise InvalidInput(
            "ONNX Runtime is left out on Python 3.15 and on Intel Macs; use Python 3.14, "
            "or run: pip install 'whoknows[embeddings]'"
        )
    with _explained(name, reads):
        folder = folder_of(name)
        model = TextEncoder(folder, first_release) if reads == "text" else ImageEncoder(folder)
        if model.probe.ndim != 1 or not model.probe.any():
            raise InvalidInput("its output is not a vector that describes its input")
        return model


@contextmanager
def _explained(name: str, reads: Readable) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The errors of onnxruntime and tokenizers share no narrower base.
        if isinstance(error, ModuleNotFoundError) and str(error.name).split(".")[0] == "onnx":
            raise InvalidInput(
                f"the encoder {name!r} needs an extra; run: pip install 'whoknows[vision]'"
            ) from error
        cause = str(error) if isinstance(error, WhoknowsError | OSError) else repr(error)
        raise InvalidInput(
            f"the encoder {name!r} is not a folder or hub name of an ONNX {reads} model that can "
            f"be loaded here: {cause}"
        ) from error
