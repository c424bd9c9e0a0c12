"""From a language model's reply to an answer."""

import re
from collections.abc import Sequence
from typing import Final

import msgspec
from openai.types.chat import ChatCompletion
from openai.types.chat.chat_completion import Choice

from whoknows.errors import InvalidInput
from whoknows.llm.confidence import confidence_of
from whoknows.schemas.answers import Answer, Response
from whoknows.schemas.questions import NewQuestion, ShownQuestion

SURE_FROM: Final = 0.85  # Where the consensus's highest band of confidence starts.
# What a model that no schema binds may put around its JSON: its thoughts, and a code fence.
WRAPPING: Final = re.compile(r"\A\s*(<think>.*?</think>)?\s*(```(json)?)?|```\s*\Z", re.DOTALL)


class Unusable(Exception):
    """The request for one item led to no answer. The message says why."""


def answer_of(completion: ChatCompletion, questions: Sequence[ShownQuestion]) -> Answer:
    """A class is never picked out of prose, where it may be a quotation or a refusal."""
    try:
        choice = completion.choices[0]
        refusal, content = choice.message.refusal, choice.message.content or ""
        if refusal or choice.finish_reason == "content_filter":
            raise Unusable(f"the model refused: {refusal or 'content filter'!r:.80}")
        if choice.finish_reason == "length":
            raise Unusable("the reply was cut short")
        values = msgspec.json.decode(WRAPPING.sub("", content), type=dict)
    except (AttributeError, LookupError, TypeError):  # The client does not check what it gets.
        raise Unusable("the reply is not a chat completion") from None
    except (msgspec.DecodeError, UnicodeError):
        raise Unusable(f"the reply is not the JSON that was asked for: {content!r:.80}") from None
    return Answer(answers={q.name: _response(choice, q, values) for q in questions})


def _response(choice: Choice, question: ShownQuestion, values: dict[str, object]) -> Response:
    if question.name not in values:
        raise Unusable(f"the reply leaves out {question.name!r}")
    if (value := values[question.name]) in (None, ""):
        return Response(value=None, sure=False)
    if isinstance(value, list):  # No schema that endpoints take can forbid a repeat.
        value = [name for at, name in enumerate(value) if name not in value[:at]]
    asked = NewQuestion(**question.model_dump(exclude_defaults=True)).build(question.required)
    try:
        value = asked.show(asked.read(value))
    except InvalidInput as error:
        raise Unusable(f"the reply to {question.name!r} is wrong: {error}") from None
    confidence = None
    if isinstance(value, str) and question.classes:
        confidence = confidence_of(choice, question.name, value, question.classes)
    sure = confidence is None or confidence >= SURE_FROM
    return Response(value=value, sure=sure, confidence=confidence)
