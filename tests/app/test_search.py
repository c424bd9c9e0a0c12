"""The files that a search reads in place of Redis."""

import numpy as np
import pytest

from whoknows.app import search
from whoknows.app.blobs import blobs_of
from whoknows.store import projects

COUNT = search.BLOCK + 100


def found(project, phrase, **more):
    return [item.item.id for item in project.items(search=phrase, **more)]


def test_the_files_follow_the_pool_and_are_made_again(quiet, make_project):
    project = make_project(COUNT)
    blobs = blobs_of(quiet.store.project(project.id))
    (name,) = blobs.names("search")
    across = ["i409", *(f"i{n}" for n in range(4090, 4100))]
    assert found(project, "NO.  409", limit=4) == across
    assert found(project, "i0 purrs") == []

    blobs.write(f"search/{name}", b"i0\tcut short\t\ni1")
    assert found(project, "no. 409") == across
    blobs.remove("search")
    assert found(project, "no. 409", order="most_confident") == across

    path = f"/v1/projects/{project.id}/imports?filename=a.csv&update=true"
    quiet.request("POST", path, content="id,text\ni409,a parrot\n")
    quiet.run("ingest", project)
    assert len(blobs.names("search")) == 1
    assert (found(project, "parrot"), found(project, "no. 409")) == (["i409"], across[1:])


@pytest.mark.parametrize("width", [2, 200])
def test_a_number_matches_a_whole_cell(quiet, make_project, monkeypatch, width):
    monkeypatch.setattr(search, "BLOCK", 2)
    rows = {"a": -0.0, "b": 1.5, "c": -1.5, "d": 11.5, "e": 1.5}
    items = [{"id": id, "features": [9.0] * (width - 1) + [x]} for id, x in rows.items()]
    store = quiet.store.project(make_project(items).id)
    for phrase, expected in {"1.50": [1, 4], "0": [0], "1": [], "d": [3]}.items():
        assert search.find(store, projects.read(store), np.arange(5), phrase, 9) == expected
