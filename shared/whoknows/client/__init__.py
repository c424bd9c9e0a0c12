"""The Python client: `Operator` manages projects, and `Labeler` answers queries."""

from whoknows.client.labeler import Labeler
from whoknows.client.operator import Operator
from whoknows.client.project import Project
from whoknows.schemas.answers import Answer, Response

__all__ = ["Answer", "Labeler", "Operator", "Project", "Response"]
