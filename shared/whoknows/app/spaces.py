"""Which feature space a plan works in.

A plan never waits long for a pretrained model. Until the embed task has put the pool through it,
the plan works in the built-in space.
"""

from contextlib import suppress
from typing import NamedTuple

from whoknows.app.blobs import blobs_of
from whoknows.app.embeddings import Embeddings
from whoknows.app.mirror import Mirror
from whoknows.app.status import settings_of
from whoknows.app.vectors import Vectors
from whoknows.errors import InvalidInput
from whoknows.features import dump_space, fit_space, needs_refit, sample_indices
from whoknows.features.defaults import wanted_encoder
from whoknows.features.pretrained import PretrainedSpace, fit_pretrained
from whoknows.store import pool, summary
from whoknows.store.connection import ProjectStore
from whoknows.store.projects import ProjectState

# About how many items get their built-in vectors in the time that the default model takes for one.
SLOWER = {"text": 40, "image": 100}
SMALL_POOL = 4_000  # So a plan encodes 100 texts at least, in a quarter of a second.


class Choice(NamedTuple):
    vectors: Vectors
    fitted_on: int
    """The size of the pool that the space was fitted to."""
    embed_wanted: str = ""
    """Names the work that is left to the embed task, if there is any."""

    @property
    def encoder(self) -> str:
        space = self.vectors.space
        return space.encoder if isinstance(space, PretrainedSpace) else ""


def recipe(state: ProjectState) -> str:
    """What a space is made by, the items apart."""
    settings = settings_of(state)
    made_by, rewrites = f"{settings.seed} {settings.encoder or ''}", state.counts.rewrites
    if fields := state.item_schema.fields:  # They are only ever added to.
        return f"{made_by} {rewrites} {len(fields)}"
    return f"{made_by} {rewrites}" if rewrites else made_by


def wanted_embeddings(project: ProjectStore, state: ProjectState) -> Embeddings | None:
    reads = state.item_schema.kind
    if reads != "text" and reads != "image":
        return None
    encoder = wanted_encoder(settings_of(state).encoder, reads)
    return Embeddings(project, encoder, reads, state.counts.rewrites) if encoder else None


def choose(mirror: Mirror, state: ProjectState) -> Choice:
    kept, embeddings = _still_fitting(mirror, state), wanted_embeddings(mirror.project, state)
    if embeddings and (choice := _pretrained(mirror, state, embeddings, kept)):
        return choice
    choice = kept if kept and not kept.encoder else _fit(mirror, state, None)
    wanted = f"{state.counts.items} {recipe(state)}" if embeddings else ""
    return choice._replace(embed_wanted=wanted)


def forget_others(choice: Choice, state: ProjectState) -> None:
    """Remove the files of spaces and encoders that the project has left."""
    choice.vectors.forget_other_spaces()
    blobs, wanted = choice.vectors.blobs, wanted_embeddings(choice.vectors.project, state)
    for name in set(blobs.names("embeddings")) - {wanted and wanted.name}:
        blobs.remove(f"embeddings/{name}")


def _still_fitting(mirror: Mirror, state: ProjectState) -> Choice | None:
    """The last plan's, unless the settings have changed or the pool has outgrown it."""
    before = summary.of(state)
    if before.space_recipe != recipe(state):
        return None
    vectors = mirror.published_vectors(before.space)
    if vectors.space and needs_refit(before.fitted_on, state.counts.items, vectors.space):
        return None
    return Choice(vectors, before.fitted_on)


def _pretrained(
    mirror: Mirror, state: ProjectState, embeddings: Embeddings, kept: Choice | None
) -> Choice | None:
    """None where the rest would take longer to encode than the whole pool's built-in vectors.

    Or where the model cannot be loaded. The embed task then meets that too, and reports it.
    """
    n_items = state.counts.items
    enough = max(n_items - max(n_items, SMALL_POOL) // SLOWER[embeddings.reads], 1)
    with suppress(InvalidInput):
        if (
            kept
            and kept.encoder
            and (kept.vectors.filled >= enough or embeddings.count(n_items) >= enough)
        ):
            kept.vectors.matrix(n_items)
            return kept
    with suppress(InvalidInput):
        if embeddings.count(n_items) >= enough:
            choice = _fit(mirror, state, embeddings)
            choice.vectors.matrix(n_items)
            return choice
    return None


def _fit(mirror: Mirror, state: ProjectState, embeddings: Embeddings | None) -> Choice:
    n_items, seed, packed = state.counts.items, settings_of(state).seed, b""
    if state.item_schema.kind != "address":
        chosen = sample_indices(n_items, seed, len(state.item_schema.columns))
        sample = pool.read(mirror.project, chosen.tolist())
        if embeddings:
            packed = dump_space(fit_pretrained(sample, embeddings.encoded(chosen), seed))
        else:
            images = blobs_of(mirror.project).image_to_learn_from
            packed = dump_space(fit_space(sample, seed=seed, load_image=images))
    mirror.vectors = Vectors(mirror.project, packed, state.counts.rewrites)
    return Choice(mirror.vectors, n_items)
