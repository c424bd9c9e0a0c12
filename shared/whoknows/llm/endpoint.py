"""An OpenAI-compatible endpoint, with the requests counted and its limits honoured."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from math import inf
from typing import Any, Final

import openai
from openai.types.chat import ChatCompletion
from tenacity import (
    AsyncRetrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from whoknows.errors import InvalidInput, Unavailable
from whoknows.llm.prompt import Message, response_format
from whoknows.llm.reply import Unusable
from whoknows.schemas.questions import ShownQuestion

ATTEMPTS: Final = 10  # With these pauses about two minutes, past a limit that counts by the minute.
PAUSES: Final = wait_random_exponential(multiplier=0.5, min=0.25, max=60)
TIMEOUT: Final = openai.Timeout(300, connect=10)
# Not every model takes these. One that an endpoint's refusal mentions is left out from then on.
OPTIONAL: Final = {
    "top_logprobs": "top_logprobs",
    "logprobs": "logprob|log prob",
    "temperature": "temperature",
    "max_completion_tokens": "max_completion_tokens|max_tokens",
    "response_format": "response_format|json_schema|structured output",
}
MOST_TOKENS: Final = 4_096  # Of a reply. Room for a model that reasons, and an end to a runaway.


class OutOfRequests(Exception):
    """The cap is reached."""


class _Passing(Exception):
    """A failure after which the same request may succeed."""


@dataclass
class Usage:
    requests: int = 0
    """Every one that was sent, those that failed too."""
    input_tokens: int = 0
    output_tokens: int = 0


class Endpoint:
    def __init__(
        self,
        base_url: str,
        model: str,
        key: str | None,
        *,
        max_requests: int | None = None,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        if not re.match(r"https?://[^/\s]", base_url):
            raise InvalidInput(f"the endpoint must start with http:// or https://: {base_url}")
        if key and not (key.isascii() and key.isprintable()):
            raise InvalidInput("the API key has characters that no key has")
        # The client's own retries could not be counted, and would hold back one request of many.
        self._client = openai.AsyncOpenAI(
            base_url=base_url, api_key=key or "none", max_retries=0, timeout=TIMEOUT
        )
        self.model, self.usage, self._key, self._notify = model, Usage(), key, notify
        self._cap = inf if max_requests is None else max_requests
        self._refused: set[str] = set()
        self._quiet_until, self._reached = 0.0, False

    @property
    def requests_left(self) -> float:
        return self._cap - self.usage.requests

    async def close(self) -> None:
        await self._client.close()

    async def complete(
        self, messages: Sequence[Message], questions: Sequence[ShownQuestion]
    ) -> ChatCompletion:
        options = {
            "response_format": response_format(questions),
            "logprobs": True,
            "top_logprobs": 5,  # Every endpoint that lists any allows this many.
            "temperature": 0,
            "max_completion_tokens": MOST_TOKENS,
        }
        again, stop = retry_if_exception_type(_Passing), stop_after_attempt(ATTEMPTS)
        try:
            retrying = AsyncRetrying(retry=again, stop=stop, wait=PAUSES, reraise=True)
            return await retrying(self._send, messages, options)
        except _Passing as failure:
            raise Unavailable(f"{failure}; gave up after {ATTEMPTS} tries") from None

    async def _send(self, messages: Any, options: Mapping[str, Any]) -> ChatCompletion:
        while self.requests_left and (pause := self._quiet_until - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        if not self.requests_left:
            raise OutOfRequests
        self.usage.requests += 1
        sent = {name: value for name, value in options.items() if name not in self._refused}
        try:
            completion: ChatCompletion = await self._client.chat.completions.create(
                model=self.model, messages=messages, **sent
            )
        except openai.APIStatusError as error:
            self._reached = True
            raise self._failure(error, sent) from None
        except openai.APIConnectionError as error:
            cause = f"cannot reach the endpoint: {self._told(error.__cause__ or error)}"
            raise (_Passing if self._reached else Unavailable)(cause) from None
        except ValueError:
            raise Unusable("the reply is not a chat completion") from None
        self._reached = True
        with suppress(AttributeError, TypeError):  # Not every endpoint counts.
            self.usage.input_tokens += completion.usage.prompt_tokens  # type: ignore[union-attr]
            self.usage.output_tokens += completion.usage.completion_tokens  # type: ignore[union-attr]
        return completion

    def _failure(self, error: openai.APIStatusError, sent: Mapping[str, Any]) -> Exception:
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else None
        cause = f"the endpoint answered {status}: {self._told(said or error.body or '')}"
        if status in (408, 409, 429) or status >= 500:
            if error.code == "insufficient_quota":
                return Unavailable(cause)
            self._keep_quiet(_retry_after(error.response.headers.get("retry-after", "")))
            return _Passing(cause)
        named = (name for name in OPTIONAL if re.search(OPTIONAL[name], error.message, re.I))
        if name := next((name for name in named if name in sent), None):
            if name not in self._refused:
                self._notify(f"The endpoint does not take {name}; going on without it.")
            self._refused |= {name, "top_logprobs"} if name == "logprobs" else {name}
            return _Passing(cause)
        # These may be about one item: it is too long, say, or a filter stopped it.
        return Unusable(cause) if status in (400, 413, 422) else InvalidInput(cause)

    def _keep_quiet(self, seconds: float) -> None:
        """No request of any item is sent for this long."""
        if (until := time.monotonic() + seconds) > self._quiet_until + 1 and seconds >= 1:
            self._notify(f"The endpoint asks for a pause of {seconds:,.0f} s.")
        self._quiet_until = max(self._quiet_until, until)

    def _told(self, cause: object) -> str:
        """Some endpoints quote the key that they refuse."""
        text = str(cause) or type(cause).__name__
        text = text.replace(self._key, "[key]") if self._key else text
        return "".join(char if char.isprintable() else " " for char in text[:300])


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return seconds if 0 <= (seconds := float(header)) < inf else 0
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0
