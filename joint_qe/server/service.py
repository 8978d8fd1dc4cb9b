"""What the routes do: rows and files in, estimates and checked files out."""

import asyncio
import base64
import json
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from joint_qe.decisions.reranking import best_of
from joint_qe.decisions.rules.checker import Checker
from joint_qe.errors import JointQeError, located
from joint_qe.language_pairs import split_pair
from joint_qe.options import ServerOptions
from joint_qe.records import Estimate, Segment
from joint_qe.report.page import render
from joint_qe.scorer import Scorer
from joint_qe.server.batching import Batcher, Job
from joint_qe.server.guard import busy
from joint_qe.server.metrics import Metrics
from joint_qe.server.schemas import RerankRequest, ScoreRequest
from joint_qe.server.uploads import Upload, save, without_folders

_SMALL = 32
"""A request of no more rows than this is never refused for the sake of large ones."""


@dataclass(frozen=True)
class FileJob:
    folder: "tempfile.TemporaryDirectory[str]"
    upload: Upload
    checker: Checker
    job: Job


class Service:
    def __init__(self, scorer: Scorer, options: ServerOptions, batch_size: int) -> None:
        self._scorer, self._options, self.signature = scorer, options, scorer.signature
        self.batcher = Batcher(scorer, batch_size)
        self.metrics = Metrics(self.batcher.waiting_rows)

    async def score(self, request: ScoreRequest) -> list[dict[str, Any]]:
        self._admit(len(request.rows))
        segments = []
        for place, row in enumerate(request.rows):
            with located(f"rows[{place}]"):
                own: dict[str, Any] = row.model_dump() | {"id": place if row.id is None else row.id}
                segments.append(Segment(**own, markup=request.markup or None))
        estimates = await self._estimates(self.batcher.submit(segments), [f"rows[{n}]" for n in range(len(segments))])
        if request.rules:
            estimates = await run_in_threadpool(list, map(self._checker(None, None), segments, estimates))
        return [estimate.to_dict() for estimate in estimates]

    async def rerank(self, request: RerankRequest) -> list[dict[str, Any]]:
        self._admit(sum(len(row.candidates) for row in request.rows))
        segments, places = [], []
        for place, row in enumerate(request.rows):
            with located(f"rows[{place}]"):
                segments += [Segment(row.src, mt, id=n, lang=row.lang) for n, mt in enumerate(row.candidates)]
                places += [f"rows[{place}]"] * len(row.candidates)
        estimates, choices = iter(await self._estimates(self.batcher.submit(segments), places)), []
        for row in request.rows:
            best = best_of(own := [next(estimates) for _ in row.candidates])
            choices.append(
                {"best": best.id, "tied": best.extra.get("tied", 1), "candidates": [e.to_dict() for e in own]}
            )
        return choices

    async def begin(self, files: Mapping[str, UploadFile | None], lang: str | None) -> FileJob:
        folder, paths = tempfile.TemporaryDirectory(), {}
        try:
            with without_folders(folder.name):
                if lang:
                    split_pair(lang)
                for field, file in files.items():
                    if file is not None:
                        content, limit = await file.read(), self._options.max_body_mb * 1e6
                        paths[field] = await run_in_threadpool(
                            save, Path(folder.name, field), file.filename, content, limit
                        )
                upload = await run_in_threadpool(
                    Upload, paths["file"], paths.get("source"), lang, self._options.max_rows
                )
                checker = await run_in_threadpool(self._checker, paths.get("glossary"), lang)
            self._admit(len(upload.examples))
        except BaseException:
            folder.cleanup()
            raise
        return FileJob(folder, upload, checker, self.batcher.submit([row.segment for row in upload.examples]))

    async def finish(self, work: FileJob) -> tuple[bytes, list[Estimate]]:
        with work.folder, without_folders(work.folder.name):
            segments = work.job.segments
            estimates = await self._estimates(work.job, [f"{work.upload.name}, #{row.id}" for row in segments])
            estimates = [replace(estimate, signature=self.signature) for estimate in estimates]
            estimates = await run_in_threadpool(list, map(work.checker, segments, estimates))
            return await run_in_threadpool(work.upload.checked, estimates), estimates

    async def progress(self, work: FileJob) -> AsyncIterator[str]:
        """Lines of JSON: the progress, and last the result or an error."""
        finishing = asyncio.ensure_future(self.finish(work))
        try:
            while not finishing.done():
                yield json.dumps({"done": len(work.job.done), "total": len(work.job.segments)}) + "\n"
                await asyncio.wait([finishing], timeout=0.3)
            content, estimates = finishing.result()
            result = {"name": work.upload.checked_name, "file": base64.b64encode(content).decode()}
            report = await run_in_threadpool(render, estimates, None, work.upload.name)
            yield json.dumps(result | {"report": report, "notes": work.upload.notes}) + "\n"
        except JointQeError as error:
            yield json.dumps({"error": str(error)}) + "\n"
        finally:
            finishing.cancel()

    def _checker(self, glossary: str | None, lang: str | None) -> Checker:
        return Checker(glossary, lang or self._scorer.lang)

    def _admit(self, rows: int) -> None:
        if rows > self._options.max_rows:
            raise HTTPException(413, f"the request is over the limit of {self._options.max_rows:,} rows; split it")
        if rows > _SMALL and self.batcher.waiting_rows() + rows > 2 * self._options.max_rows:
            raise busy()

    async def _estimates(self, job: Job, places: Sequence[str]) -> list[Estimate]:
        estimates = await job.finished()
        for place, estimate in zip(places, estimates, strict=True):
            if estimate.error:
                raise JointQeError(f"{place}: {estimate.error}")
        self.metrics.rows.inc(len(estimates))
        return estimates
