"""The warnings' pages. Their buttons call the API, so opening a page acknowledges nothing."""

from typing import Annotated

from fastapi import Query, Request, Response

from emberwatch.service.access import Viewer
from emberwatch.service.api.common import Identifier, TheService
from emberwatch.service.dashboard.overview import Page
from emberwatch.service.dashboard.pages import page_router, render
from emberwatch.service.warnings import views

WARNINGS_A_PAGE = 30

router = page_router()


@router.get("/warnings")
def warnings_page(
    grant: Viewer,
    request: Request,
    service: TheService,
    page: Page = 1,
    before: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> Response:
    """The open warnings, the past ones, and what is held up on its way to each recipient."""
    still_open = views.list_warnings(service)
    past = views.list_warnings(service, "closed", before=before, limit=WARNINGS_A_PAGE)
    return render(
        request,
        "warnings.html",
        grant,
        warnings=still_open[(page - 1) * WARNINGS_A_PAGE :][:WARNINGS_A_PAGE],
        page=page,
        has_more=len(still_open) > page * WARNINGS_A_PAGE,
        past=past,
        older=past[-1].id if len(past) == WARNINGS_A_PAGE else None,
        recipients=views.list_recipients(service),
    )


@router.get("/warnings/{warning_id}")
def warning_page(grant: Viewer, request: Request, service: TheService, warning_id: Identifier) -> Response:
    """One warning, with every message and its deliveries."""
    warning, messages = views.get_warning(service, warning_id), views.list_messages(service, warning=warning_id)
    return render(request, "warning.html", grant, warning=warning, messages=messages)
