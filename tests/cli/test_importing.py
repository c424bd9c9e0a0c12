import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from socket import create_server

import pandas as pd
from tests.support import cli, eventually, exported


@contextmanager
def running(*args, url, token):
    command = [sys.executable, "-m", "whoknows_services.cli", *map(str, args)]
    env = os.environ | {"WHOKNOWS_URL": url, "WHOKNOWS_ADMIN_TOKEN": token}
    with subprocess.Popen(
        command,
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background has this signal ignored, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def interrupted(process):
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    return said


def test_an_interrupted_import_says_that_it_goes_on(quiet, make_project, tmp_path):
    project = make_project(0)
    (file := tmp_path / "a.csv").write_text("text\npurrs\n")
    with running("import", project.id, file, url=quiet.url, token=quiet.token) as process:
        eventually(lambda: quiet.request("GET", f"/v1/projects/{project.id}/imports").json())
        assert f"goes on. Follow it with: whoknows status {project.id}" in interrupted(process)
    quiet.run("ingest", project)
    assert project.status().items == 1


def test_an_interrupted_restore_says_that_it_may_go_on(tmp_path):
    (file := tmp_path / "a.backup").write_bytes(b"never read")
    with create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with running("restore", file, url=url, token="any") as process, silent.accept()[0]:
            assert "the restore goes on" in interrupted(process)


def test_a_refusal_names_its_flag_and_the_flag_settles_it(service, operator, tmp_path):
    project = operator.create_project("pairs", ["yes", "no"])
    (file := tmp_path / "a.csv").write_text(
        "id,chosen,rejected\n1,the cat sat on the mat,there is a cat in here\n2,,\n"
    )

    def run(*flags):
        return cli("import", project.id, file, *flags, service=service)

    assert "with --field. The columns are 'id', 'chosen', 'rejected'" in run().stderr
    assert "--id is given 2 times" in run("--id", "id", "--id", "rejected").stderr
    done = run("--text", "chosen", "--text", "rejected")
    assert "1 item left out: there is nothing to show (row 3).\nAdded 1 items." in done.stdout
    assert exported(project)[0]["text"].startswith("chosen: the cat sat on the mat\n\nrejected")
    assert "other text and new meta, not updated" in run("--text", "rejected").stdout


def test_parquet_exports_load_exactly(service, operator, tmp_path):
    rows = [("007", "None"), ("7", "N/A"), ("=x", "+1")]
    project = operator.create_project("exact", [label for _, label in rows])
    lines = (f"{id},t{id},ann,{label}\n" for id, label in rows)
    (file := tmp_path / "a.csv").write_text("item,text,labeler,label\n" + "".join(lines))
    project.import_file(file)
    out = tmp_path / "answers.parquet"
    cli("export", project.id, "answers", "--format", "crowd-kit", "--out", out, service=service)
    assert list(pd.read_parquet(out)[["task", "label"]].itertuples(index=False, name=None)) == rows
    for frame in (project.answers(), project.labels()):
        assert list(zip(frame["item"], frame["label"], strict=True)) == rows
