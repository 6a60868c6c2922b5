"""Self-contained HTML pages. Everything that a template prints is escaped."""

from functools import cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from emberwatch.output import atomic_path
from emberwatch.report.charts import chart

STATIC_FOLDER = Path(__file__).parent / "static"


def render_page(template: str, *, title: str, **context: Any) -> str:
    """Fill a template of report/templates, which extends base.html and may call `chart(figure, description)`."""
    return environment_for("emberwatch.report").get_template(template).render(title=title, **context)


def write_page(path: str | PathLike[str], html: str) -> None:
    """Write a page whole or not at all."""
    with atomic_path(path) as draft:
        draft.write_text(html, encoding="utf-8")


def plotly_script() -> Path:
    """Where plotly's wheel keeps its JavaScript, found without importing it."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("plotly is not installed")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


@cache
def environment_for(package: str) -> Environment:
    """The templates of a package, with `chart` and the means to inline the shared styles."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"chart": chart, "inline": _inline, "static": STATIC_FOLDER, "plotly": plotly_script()}
    return environment


def _inline(path: Path) -> Markup:
    return Markup(path.read_text(encoding="utf-8"))
