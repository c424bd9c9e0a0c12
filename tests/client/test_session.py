"""Retries, against a small server that fails as told."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from whoknows.client.session import Session
from whoknows.errors import Conflict, Unavailable

CODES = {409: "conflict", 429: "rate_limited", 503: "unavailable"}


@pytest.fixture
def flaky():
    """Yields a session, and the statuses still to be answered. None cuts the connection."""
    statuses = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if (status := statuses.pop(0)) is not None:
                body = json.dumps({"code": CODES.get(status), "message": "as told"}).encode()
                self.send_response(status)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        with Session(f"http://127.0.0.1:{server.server_port}", "token") as session:
            yield session, statuses
        server.shutdown()


def test_a_repeatable_call_outlasts_an_outage(flaky):
    session, statuses = flaky
    statuses += [503, None, 429, 200]
    assert session.send("POST", "/").status_code == 200


@pytest.mark.parametrize("failure", [503, None])
def test_a_call_that_may_have_taken_effect_is_not_sent_again(flaky, failure):
    session, statuses = flaky
    statuses += [429, failure, 200]
    with pytest.raises(Unavailable):
        session.send("POST", "/", repeatable=False)
    assert statuses == [200]


def test_a_refusal_is_raised_as_its_own_error_at_once(flaky):
    session, statuses = flaky
    statuses += [409, 200]
    with pytest.raises(Conflict, match="as told"):
        session.send("POST", "/")


def test_patience_ends(flaky):
    session, statuses = flaky
    statuses += [503] * 50
    session.patience = 0.1
    with pytest.raises(Unavailable):
        session.send("POST", "/")
