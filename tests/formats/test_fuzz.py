"""Good files of every kind, damaged at random. Each is read, or refused with a message."""

import io
import json
import os
import re
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.formats.questions import ALL, QUALITY, TAGS

from whoknows import formats
from whoknows.domain.item_schema import ItemSchema
from whoknows.domain.items import Item
from whoknows.domain.questions import Questions
from whoknows.domain.validation import check_item
from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import ForeignAnswer, ItemRecord, Label, Ledger, Table

# Raise it for a longer search.
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 20))

TOKEN = re.compile(rb'"[^"\n]*"|[\w.+-]+|.', re.DOTALL)
ODD = [
    *b'null true [] {} [[]] [{}] {"a":[]} "" 0 -1 1e999 NaN "\\ud800" "\\u0000"'.split(),
    *b', ; " : [ {'.split(),
    *b"id text label gold features meta image labeler sure 1,5 1.000,5 5% (3) 2020-13-45".split(),
    *(b"", b" ", b"\t", b"\r", b"\n", b"\0", b"\xff", b"\xef\xbb\xbf", b"9" * 400, b"9" * 5000),
    *("²".encode(), "٣".encode(), b"[" * 2000),
]


def damaged(data, random):
    tokens = TOKEN.findall(data)
    for _ in range(random.choice([1, 1, 2, 4])):
        at = random.randrange(len(tokens) or 1)
        new = random.choice([random.choice(ODD), random.choice(tokens or ODD), random.randbytes(1)])
        tokens[at : at + random.choice([0, 1, 1, 1, 1, 3, 40])] = [new]
    return b"".join(tokens)


@pytest.fixture(scope="module")
def good(zipped, png):
    labels = [
        ("a", "cat", 1.0, "given", True, "settled", 0, True, "a kitten", 1.5, {"k": [1]}),
        ("b", None, None, None, False, "open", 2, False, 'a "pup",\nhere', None, "x"),
    ]
    when = "2020-01-02T03:04:05.000+00:00"
    doubts = (0.5, {"cat": 0.6, "dog": 0.4}, 0.2, "b", None, 2.5, when, "shared", False, False)
    answers = [(id, who, "cat", False, "accepted", *doubts) for id in "ab" for who in "xy"]
    schema = ItemSchema("features", ["size"], ["text"], ["note"])
    tables = {
        "labels": Table(formats.labels_columns(schema), [labels]),
        "answers": Table(formats.ANSWERS_COLUMNS, [answers]),
    }
    files = {
        f"{name}.{format}": b"".join(formats.write(format, table))
        for name, table in tables.items()
        for format in formats.WRITERS
    }
    said = [ForeignAnswer("a", "x", "cat", seconds=2.0), ForeignAnswer("a", "y", "dog")]
    records = [
        ItemRecord(Item(id, "a kitten", [1.5]), [Label("cat", 0.9, "crowd")], said) for id in "ab"
    ]
    results = formats.Results(Questions.of_classes(["cat", "dog"]), schema, ["x", "y"], records)
    for name, (function, kind) in formats.TOOL_EXPORTS.items():
        if function.endswith(":write"):
            files[f"{name}.{kind}"] = b"".join(formats.write_for_tool(name, results))
    prodigy = {"text": "a", "_input_hash": 1, "accept": ["cat"], "answer": "accept"}
    doccano = b'{"id": 1, "text": "a", "label": ["cat"], "Comments": []}\n'
    flat = (
        b"id,note,mood,annotator,annotation_id,lead_time\n1,a,glad,4,1,2\n1,a,sad,5,2,3\n2,b,,,,\n"
    )
    return files | {
        "table.csv": b"Title\n\nid;size;colour;label\n1;1,5;red;cat\n2;1.000,5;;dog\n3;NA;blue;\n",
        "items.jsonl": b'{"id": 1, "features": [1, 2], "label": "a", "gold": true, "meta": {}}\n'
        * 2,
        "spread.csv": b"item,labeler,question,label\n1,a,tags,ui|api\n1,b,tags,[]\n",
        "asked.csv": b"prompt,response_a,response_b,topic,tags,quality,topic_gold\na,c,d,,ui,4,bug",
        "lines.txt": b"a kitten\na puppy\n",
        "flat.csv": flat,
        "mturk.csv": b"HITId,WorkerId,Input.text,Answer.a.x,Answer.a.y,Answer.taskAnswers,Reject\n"
        b'h,w,purrs,true,false,"[{""b"": """"}]",\n',
        "toloka.tsv": b"INPUT:text\tOUTPUT:a\tGOLDEN:a\tASSIGNMENT:worker_id\npurrs\tx\tx\tw\n",
        "appen.csv": b"_unit_id,_golden,_worker_id,a,a_gold,text\n1,true,w,x,x,purrs\n",
        "argilla.json": b'[{"id": "1", "fields": {"text": "a"}, "suggestions": {}, '
        b'"responses": {"q": [{"value": "x", "user_id": "u"}]}}]',
        "flat.jsonl": b'{"text": "a", "q.responses": ["x"], "q.responses.users": ["u"]}\n' * 2,
        "early.jsonl": b'{"id": 1, "text": "a", "annotations": [{"label": 5, "user": 1}]}\n' * 2,
        "prodigy.jsonl": json.dumps(prodigy).encode(),
        "doccano.zip": zipped({"x.jsonl": doccano, "y.jsonl": doccano}),
        "images.zip": zipped({"a.png": png("red"), "list.csv": "image,label\na.png,cat\n"}),
        "folders.zip": zipped({"cat/a.png": png("red"), "dog/b.png": png("blue")}),
    }


def test_a_damaged_file_is_read_or_refused(good, reading, zipped):
    def read_through(content, name, questions=None):
        read = reading(content, name, questions=questions)
        read.layout.model_dump_json()
        for _, item in read.items(Ledger()):
            check_item(item)
        return [*read.items(Ledger()), *read.answers(Ledger()), *read.predictions(Ledger())]

    asked = [None, None, ALL, Questions([TAGS]), Questions([QUALITY])]

    @settings(max_examples=EXAMPLES)
    @given(st.randoms(use_true_random=True))
    def probe(name, random):
        content = good[name]
        # Damage to an archive mostly ends at its checksum, so its members are damaged too.
        if zipfile.is_zipfile(io.BytesIO(content)) and random.random() < 0.7:
            archive = zipfile.ZipFile(io.BytesIO(content))
            members = {member: archive.read(member) for member in archive.namelist()}
            victim = random.choice([*members])
            content = zipped(members | {victim: damaged(members[victim], random)})
        else:
            content = damaged(content, random)
        with suppress(InvalidInput, TooLarge):
            read_through(content, name, random.choice(asked))

    for name, content in good.items():
        assert read_through(content, name)
        probe(name)


def test_half_a_surrogate_pair_in_a_key_is_refused(reading):
    with pytest.raises(InvalidInput, match="not valid JSON"):
        reading('{"text": "a", "\\ud800": 1}', "a.jsonl")
