"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException

from joint_qe.errors import JointQeError
from joint_qe.options import ServerOptions
from joint_qe.scorer import Scorer
from joint_qe.server.guard import Guard, json_response, refusal
from joint_qe.server.intake import Intake, Load
from joint_qe.server.metrics import Measuring
from joint_qe.server.negotiation import preferred
from joint_qe.server.page.hosted import hosted_routes
from joint_qe.server.progress import PROGRESS, streamed
from joint_qe.server.schemas import Refusal, RerankAnswer, RerankRequest, ScoreAnswer, ScoreRequest, invalid
from joint_qe.server.service import Service, with_report
from joint_qe.version import __version__

_JSON, _FILE = "application/json", "application/octet-stream"
_SCHEMA = "#/components/schemas/{model}"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body cannot be parsed.",
        401: "The API key is missing or wrong.",
        403: "Another site's page sent the request.",
        408: "The request stopped arriving.",
        413: "The body or its number of rows is over the limit.",
        422: "A row or a file is wrong. The error names it.",
        429: "The queue is full.",
    }.items()
}


def build_app(
    scorer: Scorer, options: ServerOptions, api_key: str | None = None, batch_size: int = 8, rules: bool | None = None
) -> FastAPI:
    """`rules` is for requests that do not say. With None, they run wherever there is a decision."""
    service, load = Service(scorer, options, batch_size, rules), Load(options)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.batcher.close()

    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(title="joint-qe", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(Intake, options=options, load=load)
    app.add_middleware(Guard, options=options, api_key=api_key)
    app.add_middleware(Measuring, metrics=service.metrics)
    app.exception_handler(HTTPException)(lambda _, error: refusal(error))
    app.exception_handler(JointQeError)(lambda _, error: json_response({"error": str(error)}, 422))
    app.exception_handler(RequestValidationError)(_invalid)
    described_key = [Depends(HTTPBearer(auto_error=False))] * bool(api_key)
    app.include_router(_work_routes(service), prefix="/v1", responses=_REFUSALS, dependencies=described_key)
    app.include_router(_other_routes(service, load))
    app.include_router(hosted_routes(service, options, has_key=bool(api_key)), include_in_schema=False)
    _, bodies = models_json_schema([(ScoreRequest, "validation"), (RerankRequest, "validation")], ref_template=_SCHEMA)
    app.openapi()["components"]["schemas"] |= bodies["$defs"]
    return app


def _invalid(_: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    return json_response({"error": str(invalid(fault["loc"][1:], fault["msg"]))}, 422)


def _described_body(model: type[BaseModel]) -> dict[str, Any]:
    """The routes parse their own JSON, since FastAPI would do it on the event loop."""
    schema = {"$ref": _SCHEMA.format(model=model.__name__)}
    return {"requestBody": {"required": True, "content": {_JSON: {"schema": schema}}}}


def _work_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/score", response_model=ScoreAnswer, openapi_extra=_described_body(ScoreRequest))
    async def score(request: Request) -> Response:
        """Score translations. Each row of the answer is a row of `joint-qe score`'s JSONL."""
        return Response(await service.score(request.state.work, await request.body()), media_type=_JSON)

    @router.post("/rerank", response_model=RerankAnswer, openapi_extra=_described_body(RerankRequest))
    async def rerank(request: Request) -> Response:
        """Choose the best of each source's candidates."""
        return Response(await service.rerank(request.state.work, await request.body()), media_type=_JSON)

    @router.post("/check", response_class=Response, responses={200: {"content": {_FILE: {}, PROGRESS: {}}}})
    async def check(
        request: Request,
        file: UploadFile,
        source: UploadFile | None = None,
        glossary: UploadFile | None = None,
        lang: Annotated[str | None, Form()] = None,
        markup: Annotated[bool | None, Form()] = None,
        rules: Annotated[bool | None, Form()] = None,
    ) -> Response:
        """Return a file with the findings in it. Subtitles and plain text need their `source` too.

        `lang`, `markup` and `rules` are the flags of `joint-qe score`, and have its defaults.
        A table or JSON keeps its own columns and keys, and SRT or plain text is answered with a CSV table.
        A client that prefers `application/x-ndjson` gets lines of progress, and last the file in base64, its report,
        and `notes`, such as the number of glossary terms.
        """
        work = request.state.work
        files = {"file": file, "source": source, "glossary": glossary}
        begun = await service.begin_upload(work, files, lang, markup, rules)
        if preferred(",".join(request.headers.getlist("accept")), [_FILE, PROGRESS]) == PROGRESS:
            return streamed(service.progress(work, begun, with_report))
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(begun.upload.checked_name)}"}
        return Response((await service.finish(work, begun))[0], headers=headers, media_type=_FILE)

    return router


def _other_routes(service: Service, load: Load) -> APIRouter:
    router = APIRouter()

    @router.get("/health")
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @router.get("/ready", responses={503: {"model": Refusal}})
    async def ready() -> dict[str, str]:
        """The model is loaded, and the queue has room for a request."""
        if not service.batcher.is_running:
            raise HTTPException(503, "scoring has stopped; start the server again")
        if load.is_full:
            raise HTTPException(503, "the queue is full; try again in a moment", {"Retry-After": "1"})
        return {"status": "ready"}

    @router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def metrics() -> Response:
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router
