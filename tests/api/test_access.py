import json
import re

import pytest
from tests.support import texts

from whoknows.client import Labeler
from whoknows.errors import Conflict, InvalidInput, NotFound

MEMBERS = {"labeler", "paused labeler", "reviewer", "paused reviewer", "manager", "paused manager"}
STRANGERS = {"another project's labeler", "another project's reviewer", "another project's manager"}
NOBODY = {"none", "made up", "revoked", "rotated", "expired invite"}
ROLES = NOBODY | MEMBERS | STRANGERS | {"invite", "operator"}
LABELERS = {"labeler", "paused labeler", "another project's labeler"}
MANAGERS = {"manager", "operator"}
REVIEWERS = MANAGERS | {"reviewer"}
OPERATORS_ALONE = [
    "POST /v1/projects",
    "DELETE /v1/projects/{project}",
    "POST /v1/projects/{project}/webhooks",
    "GET /v1/projects/{project}/webhooks",
    "DELETE /v1/projects/{project}/webhooks/{webhook}",
    "GET /v1/audit",
    "GET /v1/backup",
    "POST /v1/restore",
]

# Who gets in. A route that is not listed must admit the operator and the manager, and nobody else.
ADMITTED = {
    **{route: {"operator"} for route in OPERATORS_ALONE},
    "GET /v1/projects": MANAGERS | {"another project's manager"},
    "GET /v1/join": {"invite"},
    "GET /healthz": ROLES,
    "GET /readyz": ROLES,
    "GET /metrics": ROLES,
    "POST /v1/join": {"invite"},
    "GET /v1/me": MEMBERS | STRANGERS,
    "GET /v1/practice": MEMBERS | STRANGERS,
    "POST /v1/queries": LABELERS,
    "PUT /v1/queries/{query}/answer": LABELERS,
    "POST /v1/queries/{query}/skip": LABELERS,
    "POST /v1/queries/{query}/undo": LABELERS,
    "GET /v1/projects/{project}/images/{image}": MEMBERS | {"operator"},
    "POST /v1/projects/{project}/markdown": MEMBERS | {"operator"},
    "GET /v1/projects/{project}/review": REVIEWERS,
    "POST /v1/projects/{project}/review": REVIEWERS,
    "POST /v1/projects/{project}/review/claim": REVIEWERS,
    "POST /v1/projects/{project}/review/reopen": REVIEWERS,
}


def tokens_of(quiet, project, other):
    def add(name, to=project):
        role = next((role for role in ("reviewer", "manager") if role in name), "labeler")
        return to.add_labeler(name, role=role).token

    tokens = {name: add(name) for name in (*MEMBERS, "revoked", "rotated")}
    tokens |= {name: add(name, other) for name in STRANGERS}
    for role in ("labeler", "reviewer", "manager"):
        project.change_labeler(f"paused {role}", paused=True)
    project.revoke_token("revoked")
    project.rotate_token("rotated")
    return tokens | {
        "none": "",
        "made up": f"wk_{project.id}_{'a' * 32}",
        "expired invite": project.invite(days=1e-9).token,
        "invite": project.invite().token,
        "operator": quiet.token,
    }


def test_every_route_admits_exactly_whom_it_should(quiet, make_project):
    project = make_project()
    tokens = tokens_of(quiet, project, make_project())
    assert tokens.keys() == ROLES
    project.add_labeler("subject")
    names = {"project": project.id, "labeler": "subject", "image": "0" * 64}
    paths = quiet.request("GET", "/openapi.json", "").json()["paths"]
    routes = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    # What deletes comes last, and the project itself last of all.
    routes.sort(key=lambda route: (route[0] == "DELETE", -len(route[1])))

    admitted, refusals = {}, set()
    for method, template in routes:
        path = re.sub(r"{(\w+)}", lambda name: names.get(name[1], "unknown"), template)
        # The labelers' loop checks its token in the step that does the work, after validation.
        body = {"label": "cat", "sure": True} if template.endswith("/answer") else None
        params = {"wait": 0, "project": project.id}
        roles = admitted[f"{method} {template}"] = set()
        for role in sorted(ROLES, key=lambda role: role == "operator"):
            reply = quiet.request(method, path, tokens[role], json=body, params=params)
            assert reply.status_code < 500
            if reply.status_code in (401, 403):
                refusals.add((role, reply.status_code))
            else:
                roles.add(role)

    assert admitted == dict.fromkeys(admitted, MANAGERS) | ADMITTED
    assert not refusals & {(role, 403) for role in NOBODY}


def test_no_route_is_left_out_of_the_document_but_the_static_pages(quiet):
    from fastapi.routing import iter_route_contexts
    from tests.support import settings_of

    from whoknows_services.api.app import create_app
    from whoknows_services.web.pages import FOLDERS, PAGES

    app = create_app(settings_of(quiet.service))
    served = {route.path for route in iter_route_contexts(app.routes)}
    assert served - app.openapi()["paths"].keys() == {
        "/openapi.json",
        *PAGES,
        *FOLDERS,
    }


def test_a_labeler_cannot_touch_the_query_of_another(make_project, hire):
    project = make_project()
    owner = hire(project, "owner")
    query = owner.queries().queries[0]
    for intruder in (hire(project, "neighbour"), hire(make_project(), "stranger")):
        intruder.queries()
        for act in (intruder.skip, intruder.undo, lambda q, who=intruder: who.answer(q, "cat")):
            with pytest.raises(NotFound):
                act(query)
    assert owner.queries().queries == [query]


def test_a_labeler_learns_no_gold_label_answer_or_hidden_column(quiet, make_project, hire):
    hidden = {"meta": {"hidden": "classified"}}
    items = [item | hidden for item in texts(30)]
    for item in items[:6]:
        item |= {"label": "cat", "gold": True}
    project = make_project(items, strategy="crowd", practice=1)
    first, curious = hire(project, "rival"), hire(project, "curious")
    first.work(lambda item: None, limit=6)
    quiet.learn(project)

    replies, asked = [], set()
    while len(asked) < 29:
        replies.append(curious.send("POST", "/v1/queries").json())
        if not replies[-1]["queries"]:
            break
        (query,) = replies[-1]["queries"]
        asked.add(query["item"]["id"])
        assert (query.keys(), query["item"].keys()) == (
            {"id", "item", "expires_at"},
            {"id", "text"},
        )
        # Right or wrong, gold or not, the reply is the same.
        answer = {"label": ("cat", "dog")[len(asked) % 2], "sure": True}
        stored = curious.send("PUT", f"/v1/queries/{query['id']}/answer", answer)
        assert stored.json() == {"status": "ok"}
        quiet.learn(project)

    assert asked & {f"i{n}" for n in range(1, 6)}
    practice = curious.send("GET", "/v1/practice").json()
    assert [entry["item"]["id"] for entry in practice] == ["i0"]
    assert "i0" not in asked
    seen = json.dumps([replies, practice, curious.me().model_dump()])
    assert not re.search("classified|hidden|rival|gold", seen)


def test_a_labeler_cannot_hoard_the_pool(make_project, hire):
    project = make_project(20, max_held=3)
    greedy = hire(project)
    for _ in range(3):
        held = greedy.queries(200).queries
    assert len(held) == project.status().leases == 3
    with pytest.raises(InvalidInput):
        greedy.queries(201)

    # Nor by answering what it has skipped, and undoing that.
    skipped = []
    for _ in range(14):
        skipped += greedy.queries().queries
        greedy.skip(skipped[-1])
    for query in skipped:
        greedy.answer(query, "cat")
        if query is not skipped[-1]:
            greedy.undo(query)
    with pytest.raises(Conflict, match="hold too many"):
        greedy.undo(skipped[-1])


def test_the_store_holds_no_token(quiet, make_project):
    project = make_project()
    secrets = [project.add_labeler("one").token, project.invite().token, quiet.token]
    Labeler.join(quiet.url, secrets[1], "two").close()
    redis = quiet.store.redis
    redis.config_set("rdbcompression", "no")
    stored = b"".join(key + redis.dump(key) for key in redis.keys(f"*{project.id}*"))
    assert b"kitten" in stored
    assert not [secret for secret in secrets if secret[-32:].encode() in stored]
