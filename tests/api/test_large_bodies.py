"""A body that is read in pieces gives what it would give whole."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whoknows.schemas.items import NewItems
from whoknows_services.api import large_bodies

TRICKY = st.lists(st.sampled_from(['"', "\\", "},{", "]}", "[", "é", "a"]), max_size=6).map("".join)
META = st.dictionaries(TRICKY, TRICKY | st.lists(st.dictionaries(TRICKY, TRICKY, max_size=1)))
ITEM = st.fixed_dictionaries({"id": st.just("a"), "text": TRICKY, "meta": META})


@settings(max_examples=60)
@given(st.lists(ITEM, min_size=1, max_size=6), st.integers(16, 200), st.sampled_from([None, 1]))
def test_a_body_is_cut_only_between_items(items, piece, indent):
    body = json.dumps({"items": items + [{"id": "z"}] * 40}, indent=indent).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(large_bodies, "PIECE", piece)
        read = large_bodies._read(io.BytesIO(body), NewItems).items
    whole = NewItems.model_validate_json(body).items
    assert not isinstance(read, list)
    assert (len(read), list(read)) == (len(whole), whole)


def test_a_slip_in_a_large_body_is_named_where_it_is(quiet, make_project):
    project = make_project(0)
    body = json.dumps({"items": [{"id": str(n), "text": "a" * 500} for n in range(3000)]})
    at = body.index('"id": "2500"')

    def send(content):
        headers = {"Content-Type": "application/json"}
        path = f"/v1/projects/{project.id}/items"
        return quiet.request("POST", path, content=content, headers=headers).json()

    assert send(body[:at] + "x" + body[at:])["message"].endswith(f"at character {at}")
    assert send(body[:-1])["message"].startswith("the body is not JSON")
    assert send(body) == {"added": 3000, "existing": 0}
    newest = quiet.request("GET", f"/v1/projects/{project.id}/audit").json()["entries"][0]
    assert newest["details"]["items"] == 3000
