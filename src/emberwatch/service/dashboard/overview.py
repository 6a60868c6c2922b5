"""The overview: open warnings, then areas worst first, beside a map."""

from collections import Counter
from typing import Annotated

from fastapi import Query, Request, Response

from emberwatch.service.access import Viewer
from emberwatch.service.api.common import TheService
from emberwatch.service.dashboard.pages import page_router, render
from emberwatch.service.dashboard.status import Board
from emberwatch.service.dashboard.words import called, link
from emberwatch.service.warnings.views import AreaView, list_areas, list_warnings
from emberwatch.store.database import NotFoundError

AREAS_A_PAGE, STATIONS_AN_AREA, STATIONS_A_PAGE, MOST_WARNINGS = 24, 6, 100, 4

Page = Annotated[int, Query(ge=1, le=100_000)]

router = page_router()


@router.get("/")
def overview(grant: Viewer, request: Request, service: TheService, area: str | None = None, page: Page = 1) -> Response:
    """Every area with its worst stations, or one area with all of them."""
    board, areas = Board(service), chosen_areas(list_areas(service), area)
    if area is None:
        shown, rows = areas[(page - 1) * AREAS_A_PAGE :][:AREAS_A_PAGE], slice(STATIONS_AN_AREA)
        has_more = len(areas) > page * AREAS_A_PAGE
    else:
        shown, rows = areas, slice((page - 1) * STATIONS_A_PAGE, page * STATIONS_A_PAGE)
        has_more = len(areas[0].stations) > rows.stop
    cards = [
        (each, [*map(board.status, board.worst_first(service.stations[name] for name in each.stations)[rows])])
        for each in shown
    ]
    mapped = [service.stations[name] for each in areas for name in each.stations]
    markers = [(s.latitude, s.longitude, board.rating(s), called(s), link(s)) for s in mapped]
    warnings = list_warnings(service, area=area)
    return render(
        request,
        "overview.html",
        grant,
        warnings=warnings[:MOST_WARNINGS],
        warning_count=len(warnings),
        cards=cards,
        markers=markers,
        counts=Counter(marker[2] for marker in markers),
        area=area,
        page=page,
        has_more=has_more,
    )


def chosen_areas(areas: list[AreaView], area_id: str | None) -> list[AreaView]:
    """All areas, or the one that is asked for."""
    chosen = [each for each in areas if area_id in (None, each.id)]
    if not chosen:
        raise NotFoundError(f'The site has no area "{area_id}".')
    return chosen
