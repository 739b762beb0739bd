"""The site map, coloured by template or relevance, with the path to a chosen page."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.api.site_map import whole_url
from sitesift.store import Store
from sitesift.web.map_data import ONLY_BY, MapData
from sitesift.web.map_picture import common_folder, draw, outline, regions
from sitesift.web.rendering import number_in, render, workspace_of
from sitesift.web.treemap import Box

# A picture for wide screens and one for phones: its size, and the most dots that stay apart in it.
_PICTURES = {"wide": (Box(0, 0, 1040, 520), 2500), "narrow": (Box(0, 0, 340, 640), 600)}
# As many as the style sheet has colours.
_TEMPLATE_COLOURS, _RELEVANCE_COLOURS = 9, 5
# Of a longer path, as through numbered list pages, only the ends are shown.
_PATH_ENDS = 8


def site_map(request: Request) -> Response:
    workspace = workspace_of(request)
    site, renewing = workspace.maps.get()
    if site is None or not site.urls:
        return render(request, "site_map.html", site=None, renewing=renewing)
    start = min(number_in(request, "from"), len(site.urls) - 1)
    end = max(min(number_in(request, "until") or len(site.urls), len(site.urls)), start + 1)
    judged = not np.isnan(site.relevance).all()
    by_relevance = judged and request.query_params.get("colour") == "relevance"
    colours, legend = _by_relevance(site) if by_relevance else _by_template(site)
    chosen = _chosen(request, site)
    path = _path(site, chosen)
    shown = regions(site, start, end, number_in(request, "under"))
    in_view = np.concatenate([region.places for region in shown])
    places = [place for _, place in path]
    values: dict[str, Any] = {
        "pictures": {name: draw(site, shown, colours, places, *size) for name, size in _PICTURES.items()},
        "outline": outline,
        "legend": legend,
        "counts": np.bincount(colours[in_view], minlength=len(legend)).tolist(),
        "only_by": dict(zip(ONLY_BY, np.bincount(site.only_by[in_view], minlength=3).tolist(), strict=True)),
        "in_view": len(in_view),
        "folder": common_folder(site, start, end),
    }
    flags = {"judged": judged, "by_relevance": by_relevance, "renewing": renewing and not workspace.busy}
    return render(request, "site_map.html", site=site, chosen=chosen, path=path, **values, **flags)


def readiness(request: Request) -> Response:
    """204 once the map is up to date."""
    return Response("Drawing the map…") if workspace_of(request).maps.get()[1] else Response(status_code=204)


def _by_template(site: MapData) -> tuple[NDArray[np.int64], list[tuple[str, str]]]:
    """Each page's place in the legend, which lists style classes with their labels."""
    names = site.templates[:_TEMPLATE_COLOURS]
    if len(site.templates) > _TEMPLATE_COLOURS:
        names[-1] = "other templates"
    legend = [(f"template-{place}", name) for place, name in enumerate(names)] + [("none", "no template")]
    return np.where(site.template < 0, len(names), np.minimum(site.template, len(names) - 1)), legend


def _by_relevance(site: MapData) -> tuple[NDArray[np.int64], list[tuple[str, str]]]:
    band = max(float(np.nanmax(site.relevance)), 0.05) / _RELEVANCE_COLOURS
    legend = [(f"relevance-{n}", f"{n * band:.2f}–{(n + 1) * band:.2f}") for n in range(_RELEVANCE_COLOURS)]
    bands = np.clip(site.relevance // band, 0, _RELEVANCE_COLOURS - 1)
    return np.nan_to_num(bands, nan=_RELEVANCE_COLOURS).astype(np.int64), [*legend, ("none", "not judged")]


def _chosen(request: Request, site: MapData) -> int | None:
    page_id = number_in(request, "id")
    if url := request.query_params.get("to", "").strip():
        with Store.open(workspace_of(request).folder) as store:
            # A bare `/path` may be on any of the sites.
            homes = {
                "/".join(each.split("/", 3)[:3]): each for each in (site.urls if url[0] == "/" else [""])
            }
            stored = next(
                filter(None, (store.page_at(whole_url(url, home)) for home in homes.values())), None
            )
        page_id = stored.id if stored else 0
    return _place(site, page_id)


def _path(site: MapData, chosen: int | None) -> list[tuple[int, int]]:
    """The number and place of each step to show."""
    if chosen is None:
        return []
    steps = list(enumerate(site.paths.trace(int(site.ids[chosen])), 1))
    ends = steps[:_PATH_ENDS] + steps[_PATH_ENDS:][-_PATH_ENDS:]
    return [(number, place) for number, page in ends if (place := _place(site, page)) is not None] or [
        (1, chosen)
    ]


def _place(site: MapData, page_id: int) -> int | None:
    return next(iter(np.flatnonzero(site.ids == page_id).tolist()), None)


routes = [Route("/map", site_map), Route("/map/ready", readiness)]
