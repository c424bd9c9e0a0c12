"""Schemathesis sends each route what the OpenAPI document allows, and what it forbids."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance
from tests.support import texts, truth

from whoknows.client import Labeler
from whoknows.schemas.common import Error

# Raise it for a longer search.
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 2))


@pytest.fixture
def scene(quiet, make_project):
    """Things that exist, so that requests get past the 404, and a token for each kind of route."""
    project = make_project(texts(40))
    token = project.add_labeler("worker").token
    with Labeler(quiet.url, token) as labeler:
        labeler.work(lambda item: truth(item.id), limit=8)
        query = labeler.queries().queries[0]
    quiet.learn(project)
    project.add_labeler("subject")
    names = {"project": project.id, "labeler": "subject", "query": query.id}
    tokens = {"/v1/join": project.invite().token}
    return names, tokens | dict.fromkeys(["/v1/queries", "/v1/me", "/v1/practice"], token)


def test_no_request_breaks_the_service(quiet, scene):
    names, tokens = scene
    schema = schemathesis.openapi.from_url(f"{quiet.url}/openapi.json", timeout=60)
    operations = [result.ok() for result in schema.get_all_operations()]
    operations.sort(key=lambda each: (each.method.upper() == "DELETE", -len(each.path)))
    statuses = set()
    for operation in operations:
        token = tokens.get("/".join(operation.path.split("/")[:3]), quiet.token)

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(
            operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
        )
        def probe(token, case):
            if case.path_parameters:
                case.path_parameters |= {k: names[k] for k in names.keys() & case.path_parameters}
            if case.path.endswith(("/report", "/map")):
                case.query = {**(case.query or {}), "wait": 0}  # No worker will come.
            reply = case.call(headers={"Authorization": f"Bearer {token}"}, timeout=60)
            assert reply.status_code < 500, case.as_curl_command()
            if reply.status_code >= 400:
                Error.model_validate_json(reply.content)
            else:
                case.validate_response(reply, checks=[response_schema_conformance])
            statuses.add(reply.status_code)

        probe(token)
    assert statuses >= {200, 201, 404, 422}
