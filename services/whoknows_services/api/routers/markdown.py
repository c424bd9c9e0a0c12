"""Markdown for the pages, which ask for an item's while the one before it is on screen."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter

from whoknows.schemas.markdown import Markdown, Rendered
from whoknows_services.api.auth import AnyoneOf
from whoknows_services.web.markdown import render

router = APIRouter(tags=["items"])

# However many calls wait, they take none of the threads that other routes share.
_thread = ThreadPoolExecutor(1, "markdown")


@router.post("/v1/projects/{project}/markdown", response_model_exclude_defaults=True)
async def render_markdown(_: AnyoneOf, given: Markdown) -> Rendered:
    """Each text as a tree of elements. HTML stays text, and an image becomes a link."""
    return Rendered(texts=await asyncio.wrap_future(_thread.submit(render, given.texts)))
