"""What the endpoint of the tests may say."""

import json
from math import log

from tests.support import WORDS

from whoknows.schemas.questions import ShownQuestion


def choice(*classes):
    return [ShownQuestion(name="label", kind="choice", classes=classes)]


def completion(content, tokens=None, finish_reason="stop", **message):
    """Each of `tokens` maps what was said, and then what else was likely, to its chance."""

    def listed(chances):
        return [{"token": token, "logprob": log(chance)} for token, chance in chances.items()]

    logprobs = tokens and {"content": [listed(t)[0] | {"top_logprobs": listed(t)} for t in tokens]}
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": logprobs}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}


def saying(content, **more):
    return 200, completion(content, **more), {}


def failing(status, message="no", headers=None, **more):
    return status, {"error": {"message": message, **more}}, headers or {}


def text_of(request):
    return json.loads(request["messages"][-1]["content"])["text"]


def knowing(request):
    first = text_of(request).split()[0]
    return saying(json.dumps({"label": next((k for k in WORDS if first in WORDS[k]), None)}))
