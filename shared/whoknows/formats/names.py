"""The usual names of columns, compared without regard to case, spaces or punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Final

ID: Final = ("id", "itemid", "item", "uid", "uuid", "taskid", "unitid", "inputhash")
TEXT: Final = (
    *("text", "sentence", "content", "body", "message", "tweet", "review", "comment"),
    *("utterance", "document", "question", "query", "prompt", "reviewtext", "tweettext"),
    "inputtext",
)
WHOLE_TEXT: Final = ("text", "sentence", "message", "review", "comment")
"""Under these names a column is the whole item, and the columns beside it stay private."""
FIELD: Final = (
    *("prompt", "instruction", "input", "context", "passage", "question", "query"),
    *("premise", "hypothesis", "claim"),
)
"""Parts of a task, which may be short, recur or be blank."""
TITLE: Final = ("title", "subject", "headline")
COMPARED: Final = (
    *("response", "answer", "completion", "output", "reply", "summary", "translation"),
    *("text", "sentence", "candidate", "option"),
)
"""What comes in pairs, as in `response_a` and `response_b`."""
NO_FIELD: Final = frozenset(
    (
        *("label", "labels", "class", "category", "categories", "tags", "topic", "gold", "truth"),
        *("correct", "expected", "target", "reference", "solution", "resolution", "outcome"),
        *("chosen", "rejected", "preferred", "winner", "loser", "best", "worst", "verdict"),
        *("prediction", "predicted", "judgment", "judgement", "evaluation", "critique"),
        *("note", "notes", "comment", "comments", "remark", "remarks", "reason", "reasons"),
        *("reasoning", "rationale", "explanation", "justification", "internal", "private"),
        *("id", "date", "time", "url", "link", "address", "name", "author", "agent", "license"),
    )
)
"""A column with one of these words in its name may give the answer away, or is about the item."""
QUESTION: Final = ("question", "questionname", "aspect", "criterion", "dimension")
RATING: Final = ("rating", "score", "stars")
ANSWERED: Final = ("item", "task", "itemid", "taskid", "unitid", "id", "questionid", "example")
"""What a table of answers calls its item."""
OWN_ID: Final = tuple(
    f"{thing}id"
    for thing in (
        *TEXT,
        *("ticket", "case", "issue", "post", "article", "doc", "record", "sample", "example"),
        *("image", "photo"),
    )
)
"""Ids of what gets labelled. A `customer_id` may be distinct in one file and recur in the next."""
IMAGE: Final = ("image", "imageurl", "imagepath", "imagefile", "img", "photo", "picture")
AUDIO: Final = ("audio", "audiourl")
VECTOR: Final = ("features", "embedding", "embeddings", "vector")
LABEL: Final = (
    *("label", "labels", "class", "target", "knownlabel", "truelabel", "classlabel"),
    *("groundtruth", "truth", "labelname", "labeltext", "classname"),
)
LABEL_PERHAPS: Final = ("category", "sentiment", "intent", "topic", "species", "outcome", "y")
"""Often the class, but as often just another column, so never taken for it unasked."""
GOLD: Final = ("gold", "isgold", "goldlabel")
_PEOPLE: Final = ("labeler", "labeller", "worker", "annotator", "rater", "coder", "performer")
LABELER: Final = (
    *(name + suffix for suffix in ("", "id", "name") for name in _PEOPLE),
    "annotationagent",
)
ANSWER: Final = ("label", "answer", "response", "choice", "class", "labels", "annotation")
VALUE: Final = (*ANSWER, *LABEL, *RATING, "value")
"""What a table calls its values, where they need not be classes."""
ROW_NUMBER: Final = ("", "unnamed0", "index", "indexlevel0")
"""What pandas and R call the column of row numbers that they add."""

NO_LABELER: Final = frozenset(
    (
        *("id", "ids", "uid", "uuid", "index", "idx", "row", "key", "no", "nr", "unnamed"),
        *("time", "timestamp", "date", "created", "updated", "seconds", "duration", "year"),
        *("gold", "golden", "truth", "true", "gt", "correct", "reference", "expected", "target"),
        *("majority", "mv", "maj", "consensus", "final", "adjudicated", "aggregated", "agg"),
        *("resolved", "mode", "mean", "median", "avg", "average", "sum", "total", "count", "num"),
        *("agree", "agreed", "agreement", "disagreement", "unanimous", "confidence", "conf"),
        *("prediction", "predicted", "pred", "split", "fold", "batch", "round", "status"),
        *("note", "notes", "comment", "comments", "remark", "remarks", "reason", "rationale"),
    )
)
"""A column with one of these words in its name says something about the answers, and gives none."""

USUAL: Final = frozenset((*ID, *TEXT, *IMAGE, *AUDIO, *LABEL, *GOLD, *LABELER, "task"))

_NOISE: Final = re.compile(r"[\W_]+")


def key(name: object) -> str:
    """The form in which `Item ID`, `item_id` and `itemId` are one name."""
    return _NOISE.sub("", unicodedata.normalize("NFKC", str(name))).casefold()


def words(name: str) -> list[str]:
    """The words of a name such as `workerId` or `created_at`, without its numbers."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names as a message shows them."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
