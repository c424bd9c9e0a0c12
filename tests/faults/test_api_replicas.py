"""Two API processes on one listening socket, which hands each connection to either."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

from tests.faults.servers import ask, serving
from tests.support import texts


def test_two_api_replicas_behave_as_one(tmp_path):
    with serving(tmp_path, worker=False, api_processes=2) as service:
        apis = [child.process for child in service.children.all if child.name == "the API"]

        def via(replica, *request, **options):
            """With the other one stopped, only this replica can take the connection."""
            apis[1 - replica].send_signal(signal.SIGSTOP)
            os.waitpid(apis[1 - replica].pid, os.WUNTRACED)
            try:
                return ask(service, *request, **options)
            finally:
                apis[1 - replica].send_signal(signal.SIGCONT)

        new = {"name": "pets", "classes": ["cat", "dog"], "settings": {"budget": 30}}
        project = f"/v1/projects/{via(0, 'POST', '/v1/projects', json=new).json()['id']}"
        via(1, "POST", f"{project}/items", json={"items": texts(40)})
        hired = [via(n % 2, "POST", f"{project}/labelers", json={"name": "x"}) for n in range(8)]
        tokens = [reply.json()["token"] for reply in hired]

        (query,) = via(1, "POST", "/v1/queries", tokens[0]).json()["queries"]
        assert via(0, "POST", "/v1/queries", tokens[0]).json()["queries"] == [query]
        for replica, label, status in [(0, "cat", 200), (1, "cat", 200), (1, "dog", 409)]:
            path, answer = f"/v1/queries/{query['id']}/answer", {"label": label, "sure": True}
            assert via(replica, "PUT", path, tokens[0], json=answer).status_code == status
        assert via(1, "GET", project).json()["answers"] == 1

        def lease(token):
            return ask(service, "POST", "/v1/queries", token, json={"count": 5}).json()["queries"]

        with ThreadPoolExecutor(8) as threads:
            leased = [q["item"]["id"] for queries in threads.map(lease, tokens) for q in queries]
        assert len(leased) == len(set(leased)) == 29

        assert via(0, "DELETE", f"{project}/labelers/x/token").is_success
        assert via(1, "POST", "/v1/queries", tokens[0]).status_code == 401
