"""What the setting `encoder` asks for, and where the default text encoder is better left out."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from statistics import median
from typing import Final

from whoknows.domain.encoder import AUTO, NO_ENCODER
from whoknows.domain.items import Item
from whoknows.errors import InvalidInput
from whoknows.features.encoders import TOKENS, TextEncoder, load_encoder
from whoknows.features.fields import texts_of, whole_text
from whoknows.features.hub import IMAGE_ENCODER, TEXT_ENCODER
from whoknows.features.space import Readable
from whoknows.settings import load_settings

JUDGED: Final = 256  # Texts. A share of them is then known to within a few points.
WORD: Final = re.compile(r"[^\W\d_]{3,}")  # Shorter ones are in the vocabulary in any language.
# The model has a token for 85% to 96% of the words in eight English sets, tweets among them, and
# for 4% to 32% of those in Vim's messages in 23 other languages.
KNOWN_WORDS: Final = 0.6


def wanted_encoder(setting: str | None, reads: Readable) -> str | None:
    """The name of the model that the setting means on this machine, if it means one."""
    if setting != AUTO:
        return None if setting == NO_ENCODER else setting
    if not load_settings().pretrained:
        return None
    if reads == "text":
        return TEXT_ENCODER
    return IMAGE_ENCODER if find_spec("onnx") else None  # The `vision` extra.


def why_unavailable(name: str, reads: Readable) -> str | None:
    try:
        load_encoder(name, reads)
    except InvalidInput as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        return f"{name} could not be downloaded or loaded: {cause:.200}"
    return None


def why_unsuited(name: str, reads: Readable, sample: Sequence[Item]) -> str | None:
    """The default text encoder knows English, and reads only the start of a text.

    Of anything else it makes mostly noise, which would crowd out the words.
    """
    model, texts = load_encoder(name, reads), list(filter(None, map(whole_text, sample)))
    if not isinstance(model, TextEncoder) or not texts:
        return None
    lengths = [len(model.tokens(text)) for item in sample for text in texts_of(item).values()]
    if median(lengths or [0]) >= TOKENS:
        return f"most texts are longer than the {TOKENS} tokens that {name} reads"
    if sum(_known_share(model, text) for text in texts) < KNOWN_WORDS * len(texts):
        return f"the texts do not look like English, which is all that {name} knows"
    return None


def _known_share(model: TextEncoder, text: str) -> float:
    """Of its first words. A word of another script may be one token too: that for "unknown"."""
    words, bare = WORD.findall(text[:500]), len(model.tokens(""))
    known = [word.isascii() and len(model.tokens(word)) == bare + 1 for word in words]
    return sum(known) / max(len(known), 1)
