"""Crowds: the presets in `crowds/`, and TOML files like them."""

import tomllib
from pathlib import Path

from pydantic import Field, ValidationError

from whoknows.errors import InvalidInput
from whoknows.simulation.labeler import Profile, SimulatedLabeler
from whoknows.simulation.parts import Part
from whoknows.simulation.regions import Atlas
from whoknows.simulation.task import Task

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("crowds").glob("*.toml"))}


class Crowd(Part):
    """Kinds of labelers, and how many there are of each."""

    labelers: tuple[Profile, ...] = Field(min_length=1)

    def hire(self, task: Task, seed: int = 0) -> list[SimulatedLabeler]:
        """Form every labeler's opinions of this task's pool."""
        atlas = Atlas(task.pool.features, seed)
        profiles = [profile for profile in self.labelers for _ in range(profile.count)]
        return [profile.hire(task, atlas, place) for place, profile in enumerate(profiles)]


def load_crowd(name: str | Path) -> Crowd:
    """A preset by its name, or a TOML file by its path."""
    path = PRESETS.get(str(name), Path(name))
    try:
        return Crowd.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InvalidInput(
            f"crowd {str(name)!r} is neither a preset ({', '.join(PRESETS)}) "
            f"nor a file that can be read: {error.strerror}"
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InvalidInput(f"{path}: {key}: {first['msg']}") from None
