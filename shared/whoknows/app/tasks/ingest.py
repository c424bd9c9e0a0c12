"""The ingest task: bring the oldest waiting upload into the pool, all or nothing."""

import time
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

from msgspec.structs import replace

from whoknows import formats
from whoknows.app import imports, item_import, items, prediction_import
from whoknows.app.answer_import import AnswerImport
from whoknows.app.blobs import blobs_of
from whoknows.app.imports import ImportJob
from whoknows.app.item_import import ItemImport
from whoknows.app.item_merge import ItemMerge
from whoknows.domain import limits
from whoknows.domain.images import THUMBNAIL_TYPE, thumbnail
from whoknows.domain.items import Item
from whoknows.errors import Conflict, InvalidInput, TooLarge
from whoknows.formats import ForeignAnswer, ForeignPrediction, Ledger, Reading, Unclear
from whoknows.formats.ledger import Unit
from whoknows.formats.names import listed
from whoknows.formats.reading import shows_nothing
from whoknows.store import projects
from whoknows.store.connection import ProjectStore
from whoknows.store.work import Lock

T = TypeVar("T")
Said = TypeVar("Said", ForeignAnswer, ForeignPrediction)

# A file that has broken or killed this many runs is given up, so that later ones get their turn.
ATTEMPTS = 3
PREVIEW = 5
PROGRESS_SECONDS = 0.25
# REST calls that add items hold the lock for well under this.
LOCK_PATIENCE = 60


def run(lock: Lock) -> None:
    project = lock.project
    job = imports.oldest_waiting(project)
    if job is None:
        return
    blobs, report = blobs_of(project), job.report
    job.attempts += 1
    report.status = "running"
    imports.save(project, job)
    try:
        # Once its items are in, an import is seen through, however many runs that takes.
        if job.attempts > ATTEMPTS and not job.committing:
            cause = projects.read(project).errors.get("ingest", "the worker died while reading it")
            raise InvalidInput(f"the file could not be read: {cause}")
        with blobs.on_disk(job.upload) as path:
            _Run(project, job).read(path)
        report.status, report.progress = "done", 1
    except (InvalidInput, TooLarge, Conflict) as error:
        report.status, report.error = "failed", str(error)
        if isinstance(error, Unclear):
            report.question, report.layout = error.question, error.layout
    imports.save(project, job)
    blobs.remove(job.upload)


class _Run:
    def __init__(self, project: ProjectStore, job: ImportJob) -> None:
        self.project, self.job, self.blobs = project, job, blobs_of(project)
        self.state = projects.read(project)
        self.new_images: list[str] = []
        self.new_labels: dict[str, str] = {}
        """Each label that is no class, with the error of the first row that has it."""

    def read(self, path: Path) -> None:
        job, report = self.job, self.job.report
        state, schema = self.state, self.state.item_schema
        try:
            reading = formats.read(
                path,
                report.filename,
                job.options,
                self._save_image,
                former_classes=state.classes.present_names,
                questions=state.questions,
                fields=schema.fields if schema.kind else None,
            )
            report.layout = reading.layout
            with (
                item_import.opened(
                    self.project, reading.layout.features, reading.place, LOCK_PATIENCE
                ) as adding,
                TemporaryFile() as spool,
            ):
                self._merge(reading, adding, spool)
        except (InvalidInput, TooLarge, Conflict):  # After any other, a later run needs them.
            for name in () if job.committing else self.new_images:
                self.blobs.remove_image(name)
            raise

    def _merge(self, reading: Reading, adding: ItemImport, spool: IO[bytes]) -> None:
        """A dry run does all that an import does before its commit, so their counts agree."""
        job, report, ledger = self.job, self.job.report, Ledger()
        merge = ItemMerge(adding, ledger, report.update)
        report.preview = []
        merge.stage(self._items(reading, ledger), reading.numbers_copies)
        with_items = reading.layout.has_items
        predictions = self._said(reading, "predictions", reading.predictions, ledger, merge)
        predicted = prediction_import.check(adding, predictions, ledger, with_items=with_items)
        answers = AnswerImport(adding, spool, [model.name for model in predicted], report.update)
        said = self._said(reading, "answers", reading.answers, ledger, merge)
        answers.check(said, ledger, with_items=with_items)
        if not job.committing:
            self._account(reading, ledger)
        if report.dry_run:
            return
        if "image" in adding.schema_builder.shown:
            self.blobs.sync()
        job.committing = True
        imports.save(self.project, job)
        adding.commit()
        merge.apply_edits()
        prediction_import.add(adding, predicted)
        answers.add()

    def _account(self, reading: Reading, ledger: Ledger) -> None:
        report, tallies = self.job.report, ledger.tallies(reading.place)
        if self.new_labels:
            report.new_labels = list(self.new_labels)
            first, others = next(iter(self.new_labels.values())), report.new_labels[1:]
            also = f" Nor {'are' if others[1:] else 'is'} {listed(others)}." if others else ""
            raise InvalidInput(f"{first}.{also} Add the missing classes, or correct the file.")
        if all(tally.fate == "left_out" for tally in tallies):
            causes = (tally.sentence() for tally in tallies)
            raise InvalidInput(" ".join((f"{report.filename} holds no items.", *causes)))
        report.tallies, report.answers = tallies, ledger.count("answers", "added")
        report.added = ledger.count("items", "added")
        report.predictions = sum(ledger.count("predictions", f) for f in ("added", "changed"))
        report.existing = ledger.count("items", "existing")

    def _items(self, reading: Reading, ledger: Ledger) -> Iterator[tuple[int, Item]]:
        preview = self.job.report.preview
        for number, item in self._reporting(reading, reading.items(ledger)):
            if len(preview) < PREVIEW and not shows_nothing(item):
                preview.append(items.shown(item))
            if (item.label or item.labels) and not self._are_classes(
                (item.labels or {"": item.label}).values(), reading.place, number
            ):
                item = replace(item, label=None, labels=None, gold=False)
            yield number, item

    def _said(
        self,
        reading: Reading,
        unit: Unit,
        rows: Callable[[Ledger], Iterator[tuple[int, Said]]],
        ledger: Ledger,
        merge: ItemMerge,
    ) -> Iterator[tuple[int, Said]]:
        """The answers or the predictions, under the ids that their items have here."""
        names = self.state.classes.indices
        for number, said in self._reporting(reading, rows(ledger)):
            if said.item in merge.renamed:
                said = replace(said, item=merge.renamed[said.item])
            if said.item in merge.unlike:
                ledger.leave_out(unit, "the project's item shows something else", number)
            elif (said.label.__class__ is str and said.label in names) or self._are_classes(
                said.values, reading.place, number
            ):
                yield number, said

    def _are_classes(self, values: Iterable[Any], place: Callable[[int], str], number: int) -> bool:
        """Only a project with one question of classes offers to add those that it lacks."""
        if not (known := self.state.classes.indices):
            return True
        labels = [label for v in values if v for label in (v if isinstance(v, list) else [v])]
        unknown = [label for label in labels if label not in known]
        return sum(self._is_class(label, place, number) for label in unknown) == len(unknown)

    def _is_class(self, label: str, place: Callable[[int], str], number: int) -> bool:
        """The rest of the file is read all the same, so that the user learns of every label."""
        try:
            self.state.classes.meant(label, None)
        except InvalidInput as error:
            self.new_labels.setdefault(label, f"{place(number)}: {error}")
            if len(self.new_labels) > limits.CLASSES:
                raise InvalidInput(
                    f"The file has over {limits.CLASSES:,} different labels, such as "
                    f"{listed(self.new_labels, 3)}. Name the right column with `label`."
                ) from None
            return False
        return True

    def _save_image(self, data: bytes) -> str:
        report = self.job.report
        if report.dry_run:
            name = sha256(data).hexdigest()
            if len(report.thumbnails) < PREVIEW:
                small = b64encode(thumbnail(data)).decode()
                report.thumbnails[name] = f"data:{THUMBNAIL_TYPE};base64,{small}"
            return name
        name, new = self.blobs.save_image(data)
        if new:
            self.new_images.append(name)
        return name

    def _reporting(self, reading: Reading, rows: Iterable[T]) -> Iterator[T]:
        remaining, due = iter(rows), 0.0
        while part := list(islice(remaining, 100)):
            yield from part
            if time.monotonic() > due:
                self.job.report.progress = reading.progress()
                imports.save(self.project, self.job)
                due = time.monotonic() + PROGRESS_SECONDS
