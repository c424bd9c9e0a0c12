"""Load whoknows's exports in the real Label Studio, crowd-kit and cleanlab, and check them there.

    python -m benchmarks.interop --label-studio VENV [--peers VENV]

The first environment holds label-studio, the second crowd-kit and cleanlab. Label Studio is
started on loopback with a scratch database, and what it exports again is read back.
"""

import argparse
import json
import random
import subprocess
from collections import Counter
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from benchmarks.label_studio import label_studio

from whoknows.domain.classes import Class
from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.domain.questions import Multi, Questions, Rating, Text
from whoknows.formats import (
    ForeignAnswer,
    ForeignResponse,
    ItemRecord,
    Label,
    Ledger,
    Results,
    read,
    write_for_tool,
)

CLASSES = ("billing", "None", "+1", "größe")
LABELERS = ("ann", "bob", "zoë", "dev, the model", "never answers")
ONE_CHOICE = Questions.of_classes(CLASSES)
SEVERAL = Questions(
    [
        ONE_CHOICE[0],
        Multi(name="tags", entries=[Class(name) for name in CLASSES]),
        Rating(name="stars", scale=(1, 5), tolerance=0.5),
        Rating(name="valence", scale=(-100, 100), tolerance=25),
        Text(name="fix", required=False),
    ]
)
FIELDS = ["the prompt", "text"]

IN_PEERS = """
import json, sys
from importlib.metadata import version
import numpy as np, pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator
from cleanlab.internal.multiannotator_utils import format_multiannotator_labels
from crowdkit.aggregation import DawidSkene

long = pd.read_parquet(sys.argv[1])
wide = pd.read_parquet(sys.argv[2]).set_index("item")
numbers, classes = format_multiannotator_labels(wide)
flat = np.full((len(wide), len(classes)), 1 / len(classes))
quality = get_label_quality_multiannotator(numbers, flat, verbose=False)["label_quality"]
print(json.dumps({
    "crowd-kit": [version("crowd-kit"), len(long), DawidSkene().fit_predict(long).to_dict()],
    "cleanlab": [
        version("cleanlab"),
        int(quality["num_annotations"].sum()),
        quality["consensus_label"].map(classes).to_dict(),
    ],
}))
"""


def simulated_project(count: int = 60) -> list[ItemRecord]:
    """Known, answered and unanswered items. Two of an item's three answers give its label."""
    rng, records = random.Random(0), []
    for at in range(count):
        label = rng.choice(CLASSES)
        item = Item(f"m{at}", f'Message {at}: "größe", 尺寸\nsecond line')
        if at % 10 == 0:
            known = Item(item.id, item.text, label=label)
            records.append(ItemRecord(known, [Label(label, 1.0, "given")], []))
        elif at % 10 == 1:
            records.append(ItemRecord(item, [Label(label, 0.6, "model")], []))
        else:
            labels = [label, label, rng.choice([label, label, *CLASSES, None])]
            answers = [
                ForeignAnswer(item.id, who, said, sure=said is not None, seconds=2.0)
                for who, said in zip(rng.sample(LABELERS[:-1], 3), labels, strict=True)
            ]
            records.append(ItemRecord(item, [Label(label, 0.9, "crowd")], answers))
    return records


def with_several_questions(record: ItemRecord) -> ItemRecord:
    """The same item in fields, and with a value of every other kind beside each class."""
    rng, (item, (label,), answers) = random.Random(record.item.id), record

    def values(chosen: str) -> dict[str, Any]:
        others = rng.sample(CLASSES, rng.randrange(3)), rng.randint(1, 5), rng.randint(-100, 100)
        return {q.name: v for q, v in zip(SEVERAL, (chosen, *others, "größer"), strict=True)}

    def answer(old: ForeignAnswer) -> ForeignAnswer:
        responses = {name: ForeignResponse(value) for name, value in values(old.label).items()}
        return ForeignAnswer(item.id, old.labeler, answers=responses, comment="too long")

    known, fields = values(label.value), dict.fromkeys(FIELDS, item.text or "")
    return ItemRecord(
        Item(item.id, fields=fields, labels=known if item.label else None),
        [label._replace(value=value) for value in known.values()],
        [answer(old) for old in answers if old.label],
    )


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"{what}: found {found!r:.300}, but wanted {wanted!r:.300}")


def check_peers(venv: Path, scratch: Path, project: Results) -> None:
    records = list(project.records)
    tables = [scratch / name for name in ("crowd-kit-parquet", "cleanlab-parquet")]
    for path in tables:
        path.write_bytes(b"".join(write_for_tool(path.name, project)))
    command = [venv / "bin/python", "-c", IN_PEERS, *tables]
    results = json.loads(subprocess.check_output(command))
    labels = sum(answer.label is not None for record in records for answer in record.answers)
    majority = {record.item.id: record.labels[0].value for record in records if record.answers}
    for tool, (version, loaded, consensus) in results.items():
        expect(f"{tool}'s answers", loaded, labels)
        expect(f"{tool}'s consensus", consensus, majority)
        print(f"{tool} {version}: {loaded} answers, and the majority on all {len(consensus)} items")


def check_label_studio(client: httpx.Client, scratch: Path, results: Results) -> None:
    records, tasks = list(results.records), scratch / "tasks.json"
    tasks.write_bytes(b"".join(write_for_tool("label-studio", results)))
    config = b"".join(write_for_tool("label-studio-config", results)).decode()
    created = client.post("/api/projects", json={"title": "interop", "label_config": config})
    project = f"/api/projects/{created.raise_for_status().json()['id']}"
    reply = client.post(f"{project}/import", files={"file": (tasks.name, tasks.read_bytes())})
    expect(f"the import's status ({reply.text:.300})", reply.status_code, 201)
    given = [answer for record in records for answer in record.answers]
    known = sum(record.labels[0].source == "given" for record in records)
    counts = [reply.json()[f"{kind}_count"] for kind in ("task", "annotation", "prediction")]
    expect(
        "Label Studio's counts", counts, [len(records), len(given) + known, len(records) - known]
    )

    query = {"exportType": "JSON", "download_all_tasks": "true"}
    again = tasks.with_name("exported.json")
    again.write_bytes(client.get(f"{project}/export", params=query).raise_for_status().content)
    reading = read(again, again.name, questions=results.questions)
    expect(
        "items read back",
        {item.id: item for _, item in reading.items(Ledger())},
        {record.item.id: record.item for record in records},
    )
    said = attrgetter("item", "labeler", "label", "sure", "answers", "comment")
    expect(
        "answers read back",
        Counter(repr(said(answer)) for _, answer in reading.answers(Ledger())),
        Counter(repr(said(answer)) for answer in given),
    )
    version = client.get("/api/version").json()["release"]
    print(
        f"Label Studio {version}, {len(results.questions)} question(s): "
        f"{counts[0]} tasks, {counts[1]} annotations and {counts[2]} "
        f"predictions; its export reads back as the same items and {len(given)} answers"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", type=Path, required=True, metavar="VENV")
    parser.add_argument("--peers", type=Path, metavar="VENV")
    arguments = parser.parse_args()
    records = simulated_project()
    one = Results(ONE_CHOICE, ItemSchema(shown=["text"]), LABELERS, records)
    several = [*map(with_several_questions, records)]
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.peers:
            check_peers(arguments.peers, scratch, one)
        with label_studio(arguments.label_studio, scratch) as client:
            for results in (one, Results(SEVERAL, ItemSchema(fields=FIELDS), LABELERS, several)):
                check_label_studio(client, scratch, results)


if __name__ == "__main__":
    main()
