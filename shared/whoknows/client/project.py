"""One project, as its operator or a manager works with it."""

import io
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode

from pydantic import TypeAdapter

from whoknows.client.session import Session
from whoknows.client.transfer import batches, download, pieces
from whoknows.domain.members import Role
from whoknows.domain.progress import ForecastStep, TrendPoint, next_paying_step
from whoknows.domain.questions import Value
from whoknows.errors import Conflict, InvalidInput, Unavailable
from whoknows.formats import pack_folder
from whoknows.schemas.answers import AnswerPage, AnswerRecord
from whoknows.schemas.invites import InviteToken, InviteUse
from whoknows.schemas.items import (
    Import,
    ItemPage,
    ItemsAdded,
    LabelledItem,
    Prediction,
    Predictions,
)
from whoknows.schemas.members import KnowledgeBase, Member, MemberToken
from whoknows.schemas.pay import PayReport
from whoknows.schemas.predictions import PredictionsAdded
from whoknows.schemas.projects import ProjectChange, ProjectStatus
from whoknows.schemas.reports import KnowledgeMap, Report
from whoknows.schemas.webhooks import Webhook, WebhookSecret

if TYPE_CHECKING:
    from pandas import DataFrame
    from sklearn.pipeline import Pipeline

T = TypeVar("T")
Made = TypeVar("Made", Report, KnowledgeMap)

POLL_SECONDS, DONE_SECONDS = 0.05, 0.5
REPORT_SECONDS = 600
# By then a failed task has been retried five times.
FAILING_SECONDS = 45


class ImportFailed(InvalidInput):
    """A file that added nothing. `job` has its columns, and what would settle the error."""

    def __init__(self, job: Import) -> None:
        super().__init__(job.error)
        self.job = job


class Project:
    def __init__(self, session: Session, id: str) -> None:
        self.session, self.id = session, id

    def status(self) -> ProjectStatus:
        return self._call(ProjectStatus, "GET", "")

    def wait(self, timeout: float = 600) -> ProjectStatus:
        """Wait until the labels reflect every answer, unless a task keeps failing.

        The timeout starts anew whenever a pretrained model has read more of the pool.
        """
        started = healthy = time.monotonic()
        pause, encoded = 0.005, 0
        while (status := self.status()).pending:
            now = time.monotonic()
            if (status.features.encoded or 0) != encoded:
                started, encoded = now, status.features.encoded or 0
            healthy = healthy if status.errors else now
            if now - started > timeout or now - healthy > FAILING_SECONDS:
                cause = _why_stalled(status)
                raise Unavailable(
                    f"background work is still due after {now - started:.0f} s: {cause}"
                )
            time.sleep(pause)
            pause = min(1.5 * pause, 5 * POLL_SECONDS)
        return status

    def wait_until_done(self, timeout: float = math.inf) -> ProjectStatus:
        """Wait until labelers have nothing more to do or to hand in. See its `state`."""
        deadline = time.monotonic() + timeout
        while not (status := self.status()).done or status.pending or status.leases:
            if time.monotonic() > deadline:
                raise Unavailable(f"it is not done after {timeout:g} s. {status.next_step}")
            time.sleep(DONE_SECONDS)
        return status

    def change(self, **changes: Any) -> ProjectStatus:
        """Set `name`, `strategy`, `guidelines`, `paused`, or any of the settings."""
        plain = {
            field: changes.pop(field) for field in ProjectChange.model_fields if field in changes
        }
        return self._call(ProjectStatus, "PATCH", "", {"settings": changes} | plain)

    def go_on(self) -> ForecastStep:
        """Lower `stop_below` to the forecast's next step that buys answers, and return that."""
        status = self.wait()
        if status.state in ("empty", "budget_spent"):
            raise Conflict(status.next_step)
        if status.settings.target_confidence is not None:
            raise Conflict("this project stops by target_confidence: raise that, or set it to null")
        if not status.forecast:
            raise Conflict("there is no forecast: it takes the crowd strategy, and some answers")
        if (step := next_paying_step(status.forecast)) is None:
            raise Conflict("more answers from these labelers would fix nothing: add another one")
        self.change(stop_below=step.stop_below)
        return step

    def trend(self) -> list[TrendPoint]:
        return self._call(list[TrendPoint], "GET", "/trend")

    def delete(self) -> None:
        self._call(object, "DELETE", "")

    def add_class(self, name: str, description: str = "", *, question: str | None = None) -> None:
        """Here and below, `question` is needed where the project has several."""
        body = {"question": question, "name": name, "description": description}
        self._call(object, "POST", "/classes", body, repeatable=False)

    def change_class(
        self,
        name: str,
        *,
        rename_to: str | None = None,
        description: str | None = None,
        question: str | None = None,
    ) -> None:
        body = {
            "question": question,
            "name": name,
            "rename_to": rename_to,
            "description": description,
        }
        self._call(object, "PATCH", "/classes", body, repeatable=False)

    def merge_classes(self, name: str, into: str, *, question: str | None = None) -> None:
        body = {"question": question, "name": name, "into": into}
        self._call(object, "POST", "/classes/merge", body, repeatable=False)

    def add_items(self, items: Iterable[Mapping[str, Any]]) -> ItemsAdded:
        """Add items shaped as in the REST call. Each batch goes in whole or not at all."""
        total = ItemsAdded(added=0, existing=0)
        for part in batches(items):
            reply = self._call(ItemsAdded, "POST", "/items", {"items": part})
            total.added += reply.added
            total.existing += reply.existing
        return total

    def add_predictions(
        self, model: str, predictions: Iterable[Mapping[str, Any]]
    ) -> PredictionsAdded:
        """Each has `item`, `label` and perhaps `confidence` and `question`.

        Each batch goes in whole or not at all.
        """
        total = Counter[str]()
        for part in batches(predictions):
            body = {"model": model, "predictions": part}
            total.update(self._call(dict[str, int], "POST", "/predictions", body))
        return PredictionsAdded(**total)

    def import_frame(self, frame: "DataFrame", **options: Any) -> Import:
        """Import a data frame, whose columns are recognised as a file's are."""
        with TemporaryDirectory() as folder:
            frame.rename(columns=str).to_parquet(path := Path(folder, "frame.parquet"), index=False)
            return self.import_file(path, **options)

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        dry_run: bool = False,
        update: bool = False,
        progress: Callable[[Import], None] = lambda _: None,
        **options: Any,
    ) -> Import:
        """Import a file or a folder of images, and wait for it. `options` are `ReadOptions`.

        With `update`, the file's version of an item or an answer replaces the project's.
        """
        path = Path(path)
        if path.is_dir():
            with TemporaryDirectory() as folder:
                pack_folder(path, packed := Path(folder, f"{path.resolve().name}.zip"))
                return self.import_file(
                    packed, dry_run=dry_run, update=update, progress=progress, **options
                )
        if not path.is_file():
            raise InvalidInput(f"there is no file {path}")
        # With an id of its own, an upload that is sent again after a cut is imported once.
        params = {"filename": path.name, "import_id": token_hex(8), **options}
        params |= {"dry_run": dry_run, "update": update}
        job = self._call(Import, "POST", "/imports", params=params, upload=partial(pieces, path))
        while job.status in ("queued", "running"):
            progress(job)
            time.sleep(POLL_SECONDS)
            job = self._call(Import, "GET", f"/imports/{job.id}")
        if job.error is not None:
            raise ImportFailed(job)
        return job

    def items(self, **filters: Any) -> Iterator[LabelledItem]:
        """Items with their labels and histories, by the filters of the REST call."""
        return self._items("/items", filters)

    def item(self, id: str) -> LabelledItem:
        return self._call(LabelledItem, "GET", "/item", params={"id": id})

    def remove_items(self, ids: Iterable[str]) -> None:
        self._call(object, "POST", "/items/remove", {"items": list(ids)}, repeatable=False)

    def review_queue(self) -> list[LabelledItem]:
        """The items in review, the most valuable first."""
        return list(self._items("/review", {"limit": 500}))

    def review(self, item: str, label: str | Mapping[str, Value | None]) -> None:
        """Decide an item's class, or its values by question."""
        decision = {"labels": dict(label)} if isinstance(label, Mapping) else {"label": label}
        self._call(object, "POST", "/review", {"item": item, **decision})

    def reopen(self, ids: Iterable[str]) -> None:
        self._call(object, "POST", "/review/reopen", {"items": list(ids)})

    def add_labeler(
        self, name: str, *, price: float = 1, role: Role = "labeler", trusted: bool = False
    ) -> MemberToken:
        body = {"name": name, "price": price, "role": role, "trusted": trusted}
        return self._call(MemberToken, "POST", "/labelers", body, repeatable=False)

    def check(self, count: int = 100) -> MemberToken:
        """A trusted labeler whose queries are `count` random items, which measure the accuracy."""
        return self._call(MemberToken, "POST", "/checks", {"count": count}, repeatable=False)

    def invite(self, name: str = "invite", **terms: Any) -> InviteToken:
        """`terms` are those of the REST call, such as `price`, `platform` or `max_answers`."""
        return self._call(
            InviteToken, "POST", "/invites", {"name": name, **terms}, repeatable=False
        )

    def invites(self) -> list[InviteUse]:
        return self._call(list[InviteUse], "GET", "/invites")

    def revoke_invite(self, id: str) -> None:
        self._call(object, "DELETE", f"/invites/{quote(id, safe='')}", repeatable=False)

    def pay(self) -> PayReport:
        return self._call(PayReport, "GET", "/pay")

    def add_webhook(self, url: str, events: Iterable[str] = ()) -> WebhookSecret:
        """By default it gets every event."""
        body = {"url": url, **({"events": chosen} if (chosen := list(events)) else {})}
        return self._call(WebhookSecret, "POST", "/webhooks", body, repeatable=False)

    def webhooks(self) -> list[Webhook]:
        return self._call(list[Webhook], "GET", "/webhooks")

    def remove_webhook(self, id: str) -> None:
        self._call(object, "DELETE", f"/webhooks/{quote(id, safe='')}", repeatable=False)

    def link(self, page: str, **values: str) -> str:
        """The address that signs somebody in, such as `link("label", invite=token)`."""
        return f"{self.status().public_url or self.session.url}/{page}#{urlencode(values)}"

    def labelers(self) -> list[Member]:
        found: list[Member] = []
        while page := self._call(list[Member], "GET", "/labelers", params={"start": len(found)}):
            found += page
        return found

    def change_labeler(self, id: str, **changes: Any) -> Member:
        """Set `price`, `paused` or `excluded`."""
        return self._call(Member, "PATCH", _labeler(id), changes)

    def rotate_token(self, id: str) -> MemberToken:
        return self._call(MemberToken, "POST", f"{_labeler(id)}/token")

    def revoke_token(self, id: str) -> None:
        self._call(object, "DELETE", f"{_labeler(id)}/token")

    def erase_name(self, id: str) -> Member:
        return self._call(Member, "DELETE", f"{_labeler(id)}/name", repeatable=False)

    def knowledge_base(self, id: str, question: str | None = None) -> KnowledgeBase:
        """A labeler's whole B+ and B−, on one question or on whole answers."""
        whole = KnowledgeBase(b_plus=[], b_minus=[], next=0)
        while whole.next is not None:
            path, params = f"{_labeler(id)}/knowledge", {"start": whole.next, "question": question}
            page = self._call(KnowledgeBase, "GET", path, params=params)
            whole.b_plus += page.b_plus
            whole.b_minus += page.b_minus
            whole.next = page.next
        return whole

    def report(self, wait: float | None = None, *, question: str | None = None) -> Report:
        """How good each labeler is, and which labels to doubt. `wait` 0 gives the last at once."""
        return self._made(Report, "/report", question=question, wait=wait)

    def map(
        self, labeler: str | None = None, wait: float | None = None, *, question: str | None = None
    ) -> KnowledgeMap:
        """The pool in two dimensions, and with a labeler's id what that labeler knows of it."""
        return self._made(KnowledgeMap, "/map", labeler=labeler, question=question, wait=wait)

    def log(self) -> Iterator[AnswerRecord]:
        """Every answer in full, undone ones too."""
        start: int | None = 0
        while start is not None:
            page = self._call(AnswerPage, "GET", "/log", params={"start": start})
            yield from page.answers
            start = page.next

    def export(
        self, what: str = "labels", format: str | None = "csv", **params: Any
    ) -> Iterator[bytes]:
        """The `labels`, the `answers` or the `pay` in a format, or the `model`, as a stream."""
        return download(
            self.session, f"/v1/projects/{self.id}/{what}", {"format": format, **params}
        )

    def labels(self) -> "DataFrame":
        return self._frame("labels")

    def answers(self) -> "DataFrame":
        return self._frame("answers")

    def predict(self, items: Iterable[str | Mapping[str, Any]]) -> list[Prediction]:
        """Label texts, or items shaped as in the REST call, with the trained learner."""
        found: list[Prediction] = []
        for part in batches({"text": item} if isinstance(item, str) else item for item in items):
            found += self._call(Predictions, "POST", "/predict", {"items": part}).predictions
        return found

    def model(self, encoder: str | None = None, *, question: str | None = None) -> "Pipeline":
        """The trained learner with its features, as a scikit-learn pipeline.

        `encoder` is this machine's copy of the project's pretrained model, where that differs.
        """
        from whoknows.model import load_model

        encoder = encoder or self.status().settings.encoder
        return load_model(b"".join(self.export("model", None)), encoder=encoder, question=question)

    def _made(self, reply: type[Made], path: str, **params: Any) -> Made:
        """Without a `wait`, the empty reply of a service that has made none yet is no result."""
        deadline = time.monotonic() + REPORT_SECONDS
        while True:
            made = self._call(reply, "GET", path, params=params)
            if made.computed_at or not made.stale or params["wait"] is not None:
                return made
            status = self.status()
            failing = status.errors.keys() & {"plan", "report", "map"}
            if failing or status.needs_worker or time.monotonic() > deadline:
                cause = _why_stalled(status)
                raise Unavailable(f"there is no report yet: {cause}")

    def _items(self, path: str, params: Mapping[str, Any]) -> Iterator[LabelledItem]:
        start: int | None = 0
        while start is not None:
            page = self._call(ItemPage, "GET", path, params={**params, "start": start})
            yield from page.items
            start = page.next

    def _frame(self, what: str) -> "DataFrame":
        import pandas

        return pandas.read_parquet(io.BytesIO(b"".join(self.export(what, "parquet"))))

    def _call(self, reply: type[T], method: str, path: str, body: object = None, **how: Any) -> T:
        response = self.session.send(method, f"/v1/projects/{self.id}{path}", body, **how)
        return TypeAdapter(reply).validate_json(response.content)


def _why_stalled(status: ProjectStatus) -> str:
    return "; ".join(status.errors.values()) or "is a worker running?"


def _labeler(id: str) -> str:
    return f"/labelers/{quote(id, safe='')}"
