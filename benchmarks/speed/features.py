"""What came after the first release, at a usual size and at ten times it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread

from benchmarks.speed.bench import Bench, Step
from benchmarks.speed.data import Texts, as_csv
from benchmarks.speed.load import Load
from benchmarks.speed.project import Project
from benchmarks.speed.service import Service, serve


def run(bench: Bench) -> None:
    texts, usual = bench.texts(), bench.size(2000, 300)
    bench.table("Checks, predictions, imports and paid crowds", "20,000 texts", "2,000")
    with serve() as service, _language_model() as address:
        sizes = 10 * usual, usual
        bench.by_turns(*(_steps(service, texts, size, address) for size in sizes))
    with serve(pretrained=True) as service:
        _encode(service, texts, 200).work()  # So that the model is fetched and loaded.
        bench.by_turns(*([_encode(service, texts, size // 10)] for size in sizes))


def _encode(service: Service, texts: Texts, count: int) -> Step:
    project = service.create(classes=texts.classes)
    name = "a tenth of them through the pretrained model"
    return Step(name, partial(project.load, texts.items_file(count)))


def _steps(service: Service, texts: Texts, size: int, address: str) -> Iterator[Step]:
    project, rng, few = service.create(classes=texts.classes), Random(0), size // 40
    known = ({"label": texts.class_of(n), "gold": True} if n < few else {} for n in range(size))
    items = [{"id": str(n), "text": text} | next(known) for n, text in enumerate(texts.make(size))]

    def post(path: str, key: str, entries: list[object], **more: str) -> None:
        for start in range(0, len(entries), 5000):
            project.call("POST", path, {key: entries[start : start + 5000], **more})
        project.wait()

    yield Step("add them, one in 40 as gold, and plan", partial(post, "/items", "items", items))
    said = [{"item": str(n), "label": texts.answer(n, rng)["label"]} for n in range(size)]
    predict = partial(post, "/predictions", "predictions", said, model="model")
    yield Step("a model's predictions for all, and a plan", predict)

    rows = ((n, f"w{n % 20}", "Submitted", texts.class_of(n)) for n in range(few, size, 2))
    batch = as_csv(["HITId", "WorkerId", "AssignmentStatus", "Answer.label"], rows)
    yield Step(
        "preview MTurk's answers on half", partial(project.upload, batch, dry_run=True), True
    )
    yield Step("import them, and plan", partial(project.load, batch))
    file = project.download("/labels", format="label-studio")
    other = service.create(classes=texts.classes)
    yield Step("import all from Label Studio", partial(other.load, file, "export.json"))

    yield Step(
        "a paid crowd, one for 40 texts, joins and gives 5 answers each",
        partial(_crowd, service, project, texts, few),
    )
    yield Step("their pay", partial(project.download, "/pay"), repeatable=True)
    yield Step("a check of one in 40", partial(_check, project, texts, few))
    yield Step("claim items to review", partial(project.call, "POST", "/review/claim"), True)

    command = [sys.executable, "-m", "whoknows_services.cli", "llm", other.id, "--model=stub"]
    command += [f"--base-url={address}", f"--max-requests={few}"]
    command += [f"--url={service.url}", f"--token={service.token}"]
    ask = partial(subprocess.run, command, check=True, capture_output=True)
    yield Step(
        "`whoknows llm` on one in 40, where the model takes no time", lambda: (ask(), other.wait())
    )
    gone = [str(n) for n in range(0, size, 10)]
    yield Step("remove a tenth, and plan", partial(post, "/items/remove", "items", gone))


def _crowd(service: Service, project: Project, texts: Texts, count: int) -> None:
    terms = {"platform": "prolific", "max_answers": 5, "completion_code": "DONE", "min_seconds": 0}
    headers = {"Authorization": f"Bearer {project.call('POST', '/invites', terms)['token']}"}
    joined = (
        service.http.post("/v1/join", json={"participant": f"{n:024x}"}, headers=headers)
        for n in range(count)
    )
    load = Load(service.url, texts.answer, 60, most=5).run([it.json()["token"] for it in joined])
    assert len(load.latencies) == 5 * count
    project.wait()


def _check(project: Project, texts: Texts, count: int) -> None:
    token = project.call("POST", "/checks", {"count": count})["token"]
    project.answer(token, lambda item: {"label": texts.class_of(item), "sure": True}, count)


@contextmanager
def _language_model() -> Iterator[str]:
    """The address of a chat endpoint on loopback that never knows."""
    message = {"role": "assistant", "content": '{"label": null}'}
    reply = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(reply.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
