import asyncio
import socket
import time
from email.utils import formatdate

import pytest
from tenacity import wait_none
from tests.llm.replies import choice, failing, saying

from whoknows.errors import InvalidInput, Unavailable
from whoknows.llm import endpoint as module
from whoknows.llm.endpoint import Endpoint, OutOfRequests
from whoknows.llm.reply import Unusable

FINE = saying('{"label": "cat"}')


@pytest.fixture(autouse=True)
def no_pauses_of_our_own(monkeypatch):
    monkeypatch.setattr(module, "PAUSES", wait_none())


def complete(url, times=1, **options):
    async def run():
        endpoint = Endpoint(url, "tiny", "sk-secret", **options)
        try:
            for _ in range(times):
                await endpoint.complete(
                    [{"role": "user", "content": "purrs"}], choice("cat", "dog")
                )
        finally:
            await endpoint.close()
        return endpoint.usage

    return asyncio.run(run())


@pytest.mark.parametrize("as_date", [False, True])
def test_no_request_comes_before_retry_after(server, as_date):
    arrivals = []

    def reply(request):
        arrivals.append(time.time())
        after = formatdate(arrivals[0] + 2, usegmt=True) if as_date else "1"
        return failing(429, headers={"Retry-After": after}) if len(arrivals) == 1 else FINE

    server.reply = reply
    usage = complete(server.url)
    assert arrivals[1] - arrivals[0] >= 0.99
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (2, 100, 7)


def test_a_pause_holds_back_other_items_too(server):
    arrivals = []

    def reply(request):
        arrivals.append(time.time())
        return failing(429, headers={"Retry-After": "1"}) if len(arrivals) == 1 else FINE

    async def run():
        paused = asyncio.Event()
        endpoint = Endpoint(server.url, "tiny", None, notify=lambda _: paused.set())
        first = asyncio.create_task(endpoint.complete([], choice("cat")))
        await paused.wait()
        await asyncio.gather(first, endpoint.complete([], choice("cat")))
        await endpoint.close()

    server.reply = reply
    asyncio.run(run())
    assert min(arrivals[1:]) - arrivals[0] >= 0.99


def test_retries_end_and_count_toward_the_cap(server):
    server.reply = lambda _: failing(503, "overloaded", {"Retry-After": "nan"})
    with pytest.raises(OutOfRequests):
        complete(server.url, max_requests=3)
    assert len(server.requests) == 3
    with pytest.raises(Unavailable, match="503: overloaded; gave up after 10 tries"):
        complete(server.url)


def test_what_a_model_does_not_take_is_left_out_from_then_on(server):
    def reply(request):
        for name in ("logprobs", "temperature", "response_format"):
            if name in request:
                return failing(400, f"Unsupported parameter: '{name}'")
        return FINE

    server.reply, told = reply, []
    assert complete(server.url, times=2, notify=told.append).requests == 5
    assert server.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}
    assert len(told) == 3


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (failing(401, "bad key sk-secret\x1b"), InvalidInput, r"401: bad key \[key\] $"),
        (failing(404, "no such model"), InvalidInput, "404: no such model"),
        (failing(429, "pay up", code="insufficient_quota"), Unavailable, "429: pay up"),
        (failing(400, "the context is too long"), Unusable, "too long"),
        ((200, b"{", {}), Unusable, "not a chat completion"),
    ],
)
def test_a_lasting_failure_is_named_and_not_repeated(server, reply, error, message):
    server.reply = lambda _: reply
    with pytest.raises(error, match=message):
        complete(server.url)
    assert len(server.requests) == 1


def test_a_wrong_address_fails_at_once():
    with pytest.raises(InvalidInput, match="must start with http"):
        complete("localhost/v1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match=r"cannot reach the endpoint: (?!.*gave up)"):
            complete(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
