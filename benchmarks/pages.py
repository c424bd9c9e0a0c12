"""How quick the pages are in Chromium, against a service that this script starts on loopback.

    python -m benchmarks.pages

Labeler: from a key press to the frame that shows the next item, with every request delayed. The
peer is one request's round trip in the same page, which a page that waits for its reply would take.

Dashboard: from opening the link to the figures, to the drawn map, and from a click to the list
of items, in a small and a large project. The two take turns, so that they meet the same load.
"""

import argparse
import io
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Browser
from sklearn.datasets import make_blobs
from tests.web.chromium import launched

from whoknows.client import Labeler, Operator
from whoknows.client.project import Project
from whoknows.settings import Settings
from whoknows_services.local.service import Service, running

DELAY_MS = 200
# Three answers a second, which is quicker than people read.
PACE_MS = 333
SIZES = (1_000, 100_000)
CLASSES = [str(digit) for digit in range(10)]
REPLY = "It is **late**, as `status` shows:\n\n- in [transit](https://example.org)\n\n" * 18

# A message posted from a frame's callback is handled once that frame has been painted.
AFTER_FRAME = """
const painted = () => new Promise((resolve) => requestAnimationFrame(() => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resolve(performance.now());
  port2.postMessage(0);
}));
window.whenPainted = async (ready) => {
  for (;;) {
    const wasReady = ready();
    const now = await painted();
    if (wasReady) return now;
  }
};
"""
TIME_KEYS = """() => {
  window.waits = [];
  const shown = () => document.querySelector(".item-panel .item");
  const whole = () => shown() && !shown().querySelector(".picture:not(:has(.loaded)), .plain");
  addEventListener("keydown", async ({ timeStamp }) => {
    const before = shown();
    await new Promise((resolve) => addEventListener("keydown", resolve, { once: true }));
    waits.push((await whenPainted(() => shown() !== before && whole())) - timeStamp);
  }, { capture: true });
}"""
ROUND_TRIP = """async () => {
  const started = performance.now();
  await (await fetch("healthz", { cache: "no-store" })).text();
  return performance.now() - started;
}"""
TIME_DASHBOARD = """
const has = (selector) => () => document.querySelector(selector);
window.timings = (async () => {
  const [figures, map] = await Promise.all([".figure", ".key"].map((s) => whenPainted(has(s))));
  const clicked = performance.now();
  document.querySelector("nav a[href$=items]").click();
  return [figures, map, (await whenPainted(has(".item-link"))) - clicked];
})();
"""


def labeling_projects(operator: Operator, count: int) -> dict[str, Project]:
    texts = [{"id": f"t{n}", "text": f"Ticket {n}. " + "It is late. " * 20} for n in range(count)]
    projects = {
        "text, 10 classes": operator.create_project("few", CLASSES),
        "text, 77 classes": operator.create_project(
            "many", [f"class {chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(77)]
        ),
    }
    for project in projects.values():
        project.add_items(texts)
    better = {"name": "better", "kind": "choice", "classes": ["a", "b"], "compares": ["a", "b"]}
    preference = operator.create_project("preference", questions=[better])
    preference.add_items(
        {"id": item["id"], "fields": {"prompt": item["text"], "a": REPLY, "b": REPLY * 2}}
        for item in texts
    )
    projects["a preference, 4 kB of Markdown"] = preference
    projects["800 × 600 JPEG, 10 classes"] = pictures = operator.create_project("pictures", CLASSES)
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for n in range(count):
            noise = Image.fromarray(random.integers(0, 256, (75, 100, 3), dtype=np.uint8))
            noise.resize((800, 600)).save(file := io.BytesIO(), "jpeg")
            Path(folder, f"{n}.jpg").write_bytes(file.getvalue())
        pictures.import_file(folder)
    return projects


def time_keys(browser: Browser, project: Project, presses: int) -> tuple[list[float], float]:
    project.wait()
    with browser.new_context() as context:
        context.add_init_script(AFTER_FRAME)
        page = context.new_page()
        speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
        network = context.new_cdp_session(page)
        network.send("Network.enable")
        network.send(
            "Network.emulateNetworkConditions", {"offline": False, "latency": DELAY_MS, **speeds}
        )
        page.goto(f"{project.session.url}/label#invite={project.invite().token}&name=timer")
        page.wait_for_selector(".item-panel .item")
        round_trip = np.median([page.evaluate(ROUND_TRIP) for _ in range(5)])
        page.evaluate(TIME_KEYS)
        for n in range(presses):
            page.wait_for_selector(".item-panel .item")
            page.keyboard.press("12"[n % 2])
            page.wait_for_timeout(PACE_MS)
        page.wait_for_selector(".saving:not([data-busy])")
        waits = page.evaluate("waits")
    assert len(waits) == project.wait().answers == presses
    return waits, round_trip


def crowded_project(operator: Operator, size: int) -> tuple[Project, float]:
    """Five labelers who each know four classes give 600 answers. Also the first map's seconds."""
    features, truth = make_blobs(size, 16, centers=len(CLASSES), cluster_std=4, random_state=0)
    project = operator.create_project(f"{size} items", CLASSES)
    project.add_items({"id": str(n), "features": row} for n, row in enumerate(features.tolist()))
    for at in range(5):
        with Labeler(operator.url, project.add_labeler(f"labeler-{at}").token) as labeler:
            for _ in range(12):
                for query in labeler.queries(10).queries:
                    label = truth[int(query.item.id)]
                    labeler.answer(query, str(label) if (label - 2 * at) % 10 < 4 else None)
    project.wait()
    started = time.perf_counter()
    while operator.send("GET", f"/v1/projects/{project.id}/map").json()["stale"]:
        time.sleep(0.1)
    return project, time.perf_counter() - started


def time_dashboard(browser: Browser, service: Service, project: Project) -> list[float]:
    with browser.new_context(viewport={"width": 1360, "height": 850}) as context:
        context.add_init_script(AFTER_FRAME + TIME_DASHBOARD)
        page = context.new_page()
        page.goto(f"{service.url}/#token={service.token}&project={project.id}")
        return page.evaluate("timings")


def report_labeler(browser: Browser, operator: Operator, presses: int) -> None:
    print(f"Key press to next item, {presses} presses, {DELAY_MS} ms of delay\n")
    print("| items | median | 95th percentile | one round trip |\n|---|---|---|---|")
    for name, project in labeling_projects(operator, presses + 20).items():
        waits, round_trip = time_keys(browser, project, presses)
        median, tail = np.percentile(waits, [50, 95])
        print(f"| {name} | {median:.0f} ms | {tail:.0f} ms | {round_trip:.0f} ms |", flush=True)


def report_dashboard(browser: Browser, service: Service, operator: Operator, loads: int) -> None:
    projects, first_maps = zip(*(crowded_project(operator, size) for size in SIZES), strict=True)
    runs = [[time_dashboard(browser, service, p) for p in projects] for _ in range(loads)]
    print(f"\nDashboard with an empty cache, median of {loads} loads\n")
    print(f"| until | {SIZES[0]:,} items | {SIZES[1]:,} items | ratio |\n|---|---|---|---|")
    steps = ("the figures", "the map", "the list of items")
    for step, (small, large) in zip(steps, np.median(runs, axis=0).T, strict=True):
        print(f"| {step} | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} |")
    print("\nA worker laid out the first map in {:.1f} s and {:.1f} s.".format(*first_maps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--presses", type=int, default=100, help="0 leaves the labeler out")
    parser.add_argument("--loads", type=int, default=9, help="0 leaves the dashboard out")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        running(Path(data), "127.0.0.1", 0, Settings(redis_url=None), print) as service,
        Operator(service.url, service.token) as operator,
        launched() as browser,
    ):
        if arguments.presses:
            report_labeler(browser, operator, arguments.presses)
        if arguments.loads:
            report_dashboard(browser, service, operator, arguments.loads)
        print(f"Chromium {browser.version}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
