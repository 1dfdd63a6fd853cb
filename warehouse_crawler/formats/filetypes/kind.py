"""The verdict on a document."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Kind:
    """What a document is. A file's type is that of its bytes, whatever its name promised."""

    role: Literal["page", "file", "sitemap", "other"]
    type: str  # "html" for a page; may be empty for "other"
    reason: str  # for "other", a phrase to show to the user


PAGE = Kind("page", "html", "HTML markup")
