"""Labels from answers already collected, by the service's own consensus, with no server."""

from whoknows.aggregation.files import aggregate_files
from whoknows.aggregation.frames import Aggregation, aggregate

__all__ = ["Aggregation", "aggregate", "aggregate_files"]
