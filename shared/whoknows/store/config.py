"""A project's configuration, and the fields of its hash that hold it."""

from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from whoknows.domain.questions import AnyQuestion
from whoknows.domain.units import to_millionths
from whoknows.store import keys
from whoknows.store.connection import as_text


class Config(Struct, frozen=True):
    name: str
    strategy: str
    guidelines: str
    questions: list[AnyQuestion]
    settings: dict[str, Any]
    paused: bool = False

    def fields(self) -> dict[str, str]:
        """Itself as JSON, and what scripts need of it."""
        settings = self.settings
        fields = {
            "format": keys.FORMAT_VERSION,
            "config": msgspec.json.encode(self).decode(),
            "questions": sha256(msgspec.json.encode(self.questions)).hexdigest()[:16],
            "paused": int(self.paused),
            "seed": settings["seed"],
            "lease_ms": round(settings["lease_seconds"] * 1000),
            "max_held": settings["max_held"],
            "budget": "" if settings["budget"] is None else to_millionths(settings["budget"]),
            "required_sure": settings["required_sure"] or "",
        }
        return as_text(fields)
