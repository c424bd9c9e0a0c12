"""The report on the crowd, and the knowledge map. Workers make them, and requests only wait."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from whoknows.app import reports
from whoknows.app.access import ProjectAccess
from whoknows.schemas.reports import KnowledgeMap, Report
from whoknows_services.api.auth import ManagerOf

router = APIRouter(tags=["results"])

# Under the 30 s at which clients and proxies commonly give up.
PATIENCE = 25
FIRST_PAUSE, LONGEST_PAUSE = 0.02, 0.25

Wait = Annotated[
    float,
    Query(
        ge=0, le=PATIENCE, description="The most seconds to wait for a fresh one. 0 never waits."
    ),
]
Question = Annotated[
    str | None, Query(description="Its name. By default the first that has a consensus.")
]


@router.get("/v1/projects/{project}/report")
async def get_report(access: ManagerOf, question: Question = None, wait: Wait = PATIENCE) -> Report:
    """Each labeler's accuracy and areas, their agreement, and the labels that may be wrong."""
    place = reports.place_of(access.state.questions, question)
    await _refresh(access, "report", wait)
    return await run_in_threadpool(reports.read_report, access.project, access.state, place)


@router.get("/v1/projects/{project}/map")
async def get_map(
    access: ManagerOf, labeler: str | None = None, question: Question = None, wait: Wait = PATIENCE
) -> KnowledgeMap:
    """A sample of the pool in two dimensions, and for a labeler its B+, B− and what it knows."""
    member, place = None, reports.place_of(access.state.questions, question)
    if labeler is not None:
        member = await run_in_threadpool(access.labeler, labeler)
    await _refresh(access, "map", wait)
    return await run_in_threadpool(reports.read_map, access.project, access.state, place, member)


async def _refresh(access: ProjectAccess, task: str, seconds: float) -> None:
    deadline, pause = time.monotonic() + seconds, FIRST_PAUSE
    while await run_in_threadpool(reports.request, access.project, task, access.state, seconds > 0):
        if time.monotonic() + pause > deadline:
            return
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, LONGEST_PAUSE)
