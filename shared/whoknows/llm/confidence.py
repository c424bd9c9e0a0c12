"""How likely a language model was to give the label that it gave, and no other."""

import re
from collections.abc import Sequence
from math import exp, isfinite
from typing import Final

from openai.types.chat.chat_completion import Choice
from openai.types.chat.chat_completion_token_logprob import ChatCompletionTokenLogprob, TopLogprob

from whoknows.llm.prompt import as_json

Token = ChatCompletionTokenLogprob

VALUE: Final = rb'(?s)(.*%s\s*:\s*)("(?:[^"\\]|\\.)*")'  # Up to the text that a key has.


def confidence_of(choice: Choice, key: str, label: str, classes: Sequence[str]) -> float | None:
    """None where the endpoint gives no log-probabilities that can be read."""
    try:
        tokens = choice.logprobs.content if choice.logprobs else None
        found = _probability(
            tokens or [], key, [None, *(name for name in classes if name != label)]
        )
    except (AttributeError, TypeError, ValueError, ArithmeticError):
        return None
    return found if found is not None and isfinite(found) else None


def _probability(tokens: Sequence[Token], key: str, others: Sequence[str | None]) -> float | None:
    """The product over the tokens at which the reply parted from another that was allowed.

    Some servers give probabilities from before the schema was applied. So a token that no allowed
    reply has is left out, and only the chance of those that are not listed counts against it.
    """
    if not (
        match := re.match(VALUE % re.escape(as_json(key).encode()), b"".join(map(_bytes, tokens)))
    ):
        return None
    own, rivals = match[0], [match[1] + as_json(other).encode() for other in others]
    probability, before = 1.0, b""
    for token in tokens:
        left = [rival for rival in rivals if _agree(rival, before + _bytes(token))]
        if len(left) < len(rivals):
            chances = {_bytes(other): exp(other.logprob) for other in token.top_logprobs or []}
            chances.pop(_bytes(token), None)
            in_favour, against = exp(token.logprob), 0.0
            unlisted = max(1 - in_favour - sum(chances.values()), 0)
            for other, chance in chances.items():
                is_rival = any(_agree(rival, before + other) for rival in rivals)
                is_own = _agree(own, before + other)
                in_favour += chance * (is_own and not is_rival)
                against += chance * (is_rival and not is_own)
            probability *= in_favour / (in_favour + against + unlisted)
        rivals, before = left, before + _bytes(token)
    return probability


def _agree(reply: bytes, start: bytes) -> bool:
    return reply.startswith(start) or start.startswith(reply)


def _bytes(token: Token | TopLogprob) -> bytes:
    """A token may be a part of a character."""
    return bytes(token.bytes) if token.bytes else token.token.encode()
