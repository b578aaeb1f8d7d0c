"""The workbench's one page. It also carries a refusal to someone who opened a report's address."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from starlette.responses import HTMLResponse

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types charts"
)


def shell_reply(root: str, *, status: int = 200, detail: str = "", path: str = "/") -> HTMLResponse:
    job = re.match(r"/jobs/([^/]+)", path) if status == 409 else None
    page = _template().render(root=root, status=status, detail=detail, job=job and job[1])
    return HTMLResponse(page, status, {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"})


@cache
def _template() -> Template:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("shell.html")
