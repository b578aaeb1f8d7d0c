"""The tables that ship with swarmcast."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from app.api.backend import BackendDep
from app.api.routes.uploads import store_draft
from app.api.schemas.common import Page
from app.api.schemas.datasets import ExampleView, LoadedExample
from app.api.strict_route import StrictRoute
from app.services.drafting import draft_from_file
from app.services.errors import NotFoundError
from app.tables.options import ReadingOptions
from examples import EXAMPLES
from models.core.errors import listing

router = APIRouter(prefix="/examples", tags=["Examples"], route_class=StrictRoute)


@router.get("")
async def list_examples() -> Page[ExampleView]:
    """Each example with its source, its units, a job that suits it and rows to predict."""
    return Page(items=[ExampleView.model_validate(example) for example in EXAMPLES.values()], next=None)


@router.post("/{example}", status_code=201)
async def load_example(
    request: Request,
    response: Response,
    name: Annotated[str, Path(alias="example", json_schema_extra={"enum": list(EXAMPLES)})],
    backend: BackendDep,
) -> LoadedExample:
    """Store an example as a dataset of the same name. Loading it again gives the same dataset."""
    example = EXAMPLES.get(name)
    if example is None:
        raise NotFoundError("example_not_found", f"The examples are {listing(EXAMPLES)}.")
    draft = await backend.offloader.run(draft_from_file, example.read_bytes(), ReadingOptions(), heavy=False)
    dataset = await store_draft(request, response, backend, draft, name, reuse=True)
    return LoadedExample(**dict(dataset), example=ExampleView.model_validate(example))
