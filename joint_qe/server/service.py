"""What the routes do: rows and files in, estimates and checked files out."""

import asyncio
import base64
import json
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from joint_qe.decisions.reranking import best_of
from joint_qe.errors import JointQeError, located
from joint_qe.language_pairs import split_pair
from joint_qe.options import ServerOptions
from joint_qe.outputs.report.page import render
from joint_qe.records import Estimate, Segment
from joint_qe.scorer import Scorer
from joint_qe.server.batching import Batcher, Job
from joint_qe.server.intake import busy
from joint_qe.server.metrics import Metrics
from joint_qe.server.schemas import Candidates, InputRow, Model, RerankRequest, ScoreRequest, parse_json, validated
from joint_qe.server.uploads import Upload, save, without_folders
from joint_qe.server.work import Work

_SMALL = 32
"""A request of no more rows than this is never refused for the sake of large ones."""

Check = Callable[[Segment, Estimate], Estimate]


@dataclass(frozen=True)
class FileJob:
    folder: str
    upload: Upload
    checker: Check
    notes: list[str]
    job: Job


class Service:
    def __init__(self, scorer: Scorer, options: ServerOptions, batch_size: int, rules: bool | None) -> None:
        self._scorer, self._options, self.signature = scorer, options, scorer.signature
        self._rules = rules
        self.batcher = Batcher(scorer, batch_size)
        self.metrics = Metrics(self.batcher.waiting_rows)

    async def score(self, work: Work, body: bytes) -> bytes:
        request = await work.run(self._parsed, ScoreRequest, body)
        places = range(len(request.rows))
        segments = await work.each(partial(_segment, markup=request.markup), places, request.rows)
        estimates = await self._estimates(self._submit(work, segments), [f"rows[{place}]" for place in places])
        check = self._checker(self._rules if request.rules is None else request.rules, bool(request.rules))
        estimates = await work.each(check, segments, estimates)
        return await self._answer(work, Estimate.to_dict, estimates)

    async def rerank(self, work: Work, body: bytes) -> bytes:
        request = await work.run(self._parsed, RerankRequest, body)
        self._check_size(sum(len(row.candidates) for row in request.rows))
        groups = await work.each(_candidates, range(len(request.rows)), request.rows)
        segments = [segment for group in groups for segment in group]
        places = [f"rows[{place}]" for place, group in enumerate(groups) for _ in group]
        scored = await self._estimates(self._submit(work, segments), places)
        estimates = iter(await work.each(self._checker(self._rules, compares_rows=False), segments, scored))
        return await self._answer(work, _choice, [[next(estimates) for _ in group] for group in groups])

    async def begin(self, work: Work, files: Mapping[str, UploadFile | None], lang: str | None) -> FileJob:
        folder, paths = work.cleanup.enter_context(tempfile.TemporaryDirectory()), {}
        with without_folders(folder):
            if lang:
                split_pair(lang)
            for field, file in files.items():
                if file is not None:
                    content, limit = await file.read(), self._options.max_body_mb * 1e6
                    paths[field] = await work.run(save, Path(folder, field), file.filename, content, limit)
            upload = await work.run(Upload, paths["file"], paths.get("source"), lang, self._options.max_rows)
            segments = [row.segment for row in upload.examples]
            checker, notes = await work.run(self._file_checker, segments, paths.get("glossary"), lang)
        return FileJob(folder, upload, checker, notes, self._submit(work, segments))

    async def finish(self, work: Work, file: FileJob) -> tuple[bytes, list[Estimate]]:
        def checked(segment: Segment, estimate: Estimate) -> Estimate:
            return file.checker(segment, replace(estimate, signature=self.signature))

        with without_folders(file.folder):
            name, segments = file.upload.name, file.job.segments
            estimates = await self._estimates(file.job, [f"{name}, #{row.id}" for row in segments])
            estimates = await work.each(checked, segments, estimates)
            return await work.run(file.upload.checked, estimates), estimates

    async def progress(self, work: Work, file: FileJob) -> AsyncIterator[bytes]:
        """Lines of JSON: the progress, and last the result or an error."""
        finishing = asyncio.ensure_future(self.finish(work, file))
        work.cleanup.callback(finishing.cancel)
        try:
            while not finishing.done():
                yield _line({"done": len(file.job.done), "total": len(file.job.segments)})
                await asyncio.wait([finishing], timeout=0.3)
            yield await work.run(_result, file, *finishing.result())
        except JointQeError as error:
            yield _line({"error": str(error)})

    def _parsed(self, model: type[Model], body: bytes) -> Model:
        content = parse_json(body)
        if isinstance(content, dict) and isinstance(content.get("rows"), list):
            self._check_size(len(content["rows"]))
        return validated(model, content)

    async def _answer(self, work: Work, as_row: Callable[[Any], object], items: Sequence[object]) -> bytes:
        """Row by row, since one call of `json.dumps` holds the interpreter's lock to its end."""
        rows = await work.each(lambda item: json.dumps(as_row(item)).encode(), items)
        return b'{"signature": %b, "rows": [%b]}' % (json.dumps(self.signature).encode(), b", ".join(rows))

    def _checker(self, rules: bool | None, compares_rows: bool) -> Check:
        checker = self._scorer.checker(compares_rows=compares_rows)

        def check(segment: Segment, estimate: Estimate) -> Estimate:
            is_wanted = estimate.decision is not None if rules is None else rules
            return checker(segment, estimate) if is_wanted else estimate

        return check

    def _file_checker(
        self, segments: Sequence[Segment], glossary: str | None, lang: str | None
    ) -> tuple[Check, list[str]]:
        """The rules, and the glossary's summary. To send a glossary is to ask for the rules."""
        if self._rules is False and not glossary:
            return lambda _, estimate: estimate, ["the rules are off on this server"]
        checker = self._scorer.checker(glossary, lang, compares_rows=True)
        return checker, checker.load_terms({segment.lang for segment in segments})

    def _check_size(self, rows: int) -> None:
        if rows > self._options.max_rows:
            raise HTTPException(413, f"the request is over the limit of {self._options.max_rows:,} rows; split it")

    def _submit(self, work: Work, segments: Sequence[Segment]) -> Job:
        self._check_size(rows := len(segments))
        if rows > _SMALL and self.batcher.waiting_rows() + rows > 2 * self._options.max_rows:
            raise busy()
        job = self.batcher.submit(segments)
        work.cleanup.callback(job.result.cancel)
        return job

    async def _estimates(self, job: Job, places: Sequence[str]) -> list[Estimate]:
        estimates = await job.finished()
        for place, estimate in zip(places, estimates, strict=True):
            if estimate.error:
                raise JointQeError(f"{place}: {estimate.error}")
        self.metrics.rows.inc(len(estimates))
        return estimates


def _segment(place: int, row: InputRow, markup: bool) -> Segment:
    with located(f"rows[{place}]"):
        own: dict[str, Any] = row.model_dump() | {"id": place if row.id is None else row.id}
        return Segment(**own, markup=markup or None)


def _candidates(place: int, row: Candidates) -> list[Segment]:
    with located(f"rows[{place}]"):
        return [Segment(row.src, mt, id=number, lang=row.lang) for number, mt in enumerate(row.candidates)]


def _choice(candidates: Sequence[Estimate]) -> dict[str, Any]:
    best = best_of(candidates)
    return {"best": best.id, "tied": best.extra.get("tied", 1), "candidates": [each.to_dict() for each in candidates]}


def _result(file: FileJob, content: bytes, estimates: Sequence[Estimate]) -> bytes:
    result = {"name": file.upload.checked_name, "file": base64.b64encode(content).decode()}
    notes = [*file.upload.notes, *file.notes]
    return _line(result | {"report": render(estimates, None, file.upload.name), "notes": notes})


def _line(content: object) -> bytes:
    return json.dumps(content).encode() + b"\n"
