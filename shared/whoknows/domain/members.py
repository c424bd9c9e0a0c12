"""Who works on a project."""

from typing import Literal

Role = Literal["labeler", "reviewer", "manager"]
"""Of a member who can have a token."""
MemberRole = Literal["labeler", "reviewer", "manager", "model"]
Flag = Literal["chance", "too_fast", "never_knows", "flags_all"]
Qualified = Literal["", "passed", "failed"]
