"""What a user can say about a file where its columns' names do not say enough."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value or []


class ReadOptions(BaseModel):
    """How to read a file. Whatever is left out is worked out from the file itself.

    Messages name an option in backticks, so that a command line or a page can use its own word.
    """

    model_config = ConfigDict(frozen=True)

    id: str | None = Field(default=None, description="The column of item ids.")
    text: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], description="The column of texts. Several are shown one below the other."
    )
    field: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], description="The columns that are shown under their names, in this order."
    )
    image: str | None = Field(
        default=None, description="The column of image addresses, or of file names in a ZIP."
    )
    audio: str | None = Field(default=None, description="The column of audio addresses.")
    label: str | None = Field(default=None, description="The column of known labels or answers.")
    gold: str | None = Field(
        default=None, description="The column that marks gold items, by their class or by yes."
    )
    question: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[],
        description="The questions to read, if not all. With one, the columns of labels, answers "
        "and predictions speak of it, whatever their names.",
    )
    labeler: str | None = Field(default=None, description="The column of who gave each answer.")
    wide: list[str] = Field(
        default=[], description="The columns that each hold one labeler's answers."
    )
    labeler_prefix: str = Field(
        default="", description="Put before each labeler's name, to tell two sources' users apart."
    )
    prediction: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], description="The column of a model's labels, or one for each question."
    )
    confidence: str | None = Field(
        default=None, description="The column of that model's confidence, from 0 to 1."
    )
    model: str | None = Field(
        default=None, description="That model's name, which is otherwise its column's."
    )
    features: list[str] = Field(default=[], description="The columns that the learner reads.")
    categories: list[str] = Field(
        default=[], description="Feature columns whose numbers are codes, not amounts."
    )
    keep: list[str] = Field(
        default=[], description="Columns to carry along to the export and use for nothing else."
    )
    classes: list[str] = Field(
        default=[],
        description="The classes. They settle how labels are spelled, what a reject means "
        "between two of them, and whether a table is wide.",
    )
    format: str | None = Field(
        default=None,
        description="csv, tsv, xlsx, json, jsonl, parquet, txt or zip, where the file's name "
        "misleads; cleanlab for a table with one column for each labeler.",
    )
    sheet: str | None = Field(
        default=None,
        description="Which Excel sheet, which table in a ZIP, or which list in a JSON object.",
    )
    header: int | None = Field(
        default=None, ge=0, description="The row that names the columns, or 0 if none does."
    )
    separator: str | None = Field(default=None, description="The character between cells, or tab.")
    quotes: bool | None = Field(
        default=None, description="Whether quotes enclose cells, or are plain text as in some TSV."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    encoding: str | None = Field(default=None, description="The text encoding, such as cp1252.")
