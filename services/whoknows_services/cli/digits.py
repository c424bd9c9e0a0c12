"""The demo's project: scikit-learn's digits as pictures, and labelers who each know some."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from PIL import Image
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from whoknows.client import Operator
from whoknows.learning.arrays import Bools, Floats, Ints
from whoknows.schemas.members import Member
from whoknows.simulation import Dataset, Task, load_crowd
from whoknows_services.cli.common import print_table, progress_bar
from whoknows_services.cli.live import work_live

ANSWERS = 400
GUIDELINES = "Which digit is this? If you cannot tell, say so: that helps more than a wrong answer."
SIDE = 96
# Progress lines where there is no terminal to draw a bar on.
LINE_EVERY = 100


class Digits:
    def __init__(self, operator: Operator) -> None:
        pixels, digit = load_digits(return_X_y=True)
        self.data = Dataset.of(pixels / 16, digit)
        with threadpool_limits(1):  # The fits are tiny, and idle threads spin on a busy machine.
            self.crowd = load_crowd("honest").hire(Task(self.data, self.data))
        self.project = operator.create_project("Digits", self.data.classes, guidelines=GUIDELINES)
        typer.echo(f"Importing {len(digit):,} handwritten digits, without their labels")
        with TemporaryDirectory() as folder, progress_bar() as bar:
            task = bar.add_task("Importing", total=1)
            for row, ink in enumerate(self.data.features):
                _picture(ink).save(Path(folder, f"{row:04}.png"), compress_level=1)
            self.project.import_file(
                folder, progress=lambda j: bar.update(task, completed=j.progress)
            )
            self.project.wait()
        self.row_of = {item.item.id: row for row, item in enumerate(self.project.items(limit=500))}

    def work(self, think: float) -> None:
        typer.echo(f"{len(self.crowd)} simulated labelers, who each know a third of them, answer")
        with progress_bar() as bar:
            task = bar.add_task("Answering", total=ANSWERS)

            def show(count: int) -> None:
                bar.update(task, completed=count, description=f"{count} answers")
                if bar.disable and count % LINE_EVERY == 0:
                    typer.echo(f"  {count} of {ANSWERS} answers")

            work_live(
                self.project,
                self.crowd,
                self.data.classes,
                self.row_of,
                answers=ANSWERS,
                think=think,
                on_answer=show,
            )

    def print_summary(self) -> None:
        status = self.project.wait()
        label_of = {item.item.id: int(item.label or -1) for item in self.project.items(limit=500)}
        right = np.mean([label_of[id] == self.data.truth[row] for id, row in self.row_of.items()])
        verdicts = f"{status.accepted} accepted, {status.rejected} rejected"
        typer.echo()
        print_table(
            None,
            [
                (
                    "accuracy",
                    f"{right:.1%} of {status.items:,} labels, from {status.answers} answers",
                ),
                ("sure answers", f"{status.sure_answers} (random queries would get a third)"),
                ("guesses", f"{status.guesses}: {verdicts}"),
                ("don't know", status.dont_know),
            ],
        )
        typer.echo()
        members = {member.id: member for member in self.project.labelers()}
        rows = (
            (
                *self._learned(members[labeler.name], label_of),
                _mostly(self.data.truth, labeler.sure),
            )
            for labeler in self.crowd
        )
        print_table(["labeler", "answers", "sure", "turned out to know", "really knows"], rows)

    def _learned(self, member: Member, label_of: dict[str, int]) -> tuple[str, int, int, str]:
        """From B+ and B− and the project's own labels, with no look at the truth."""
        known = self.project.knowledge_base(member.id)
        digits = np.array([label_of[id] for id in known.b_plus + known.b_minus], int)
        sure = np.arange(len(digits)) < len(known.b_plus)
        return member.id, member.answers, member.sure_answers, _mostly(digits, sure)


def _mostly(digits: Ints, sure: Bools) -> str:
    """The digits of which more than half are sure."""
    majority = 2 * np.bincount(digits[sure], minlength=10) > np.bincount(digits, minlength=10)
    return " ".join(map(str, np.flatnonzero(majority)))


def _picture(ink: Floats) -> Image.Image:
    paper = (255 * (1 - ink.reshape(8, 8))).astype(np.uint8)
    return Image.fromarray(paper).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
