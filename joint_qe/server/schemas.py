"""The JSON of requests and answers, from which the OpenAPI description is made."""

import json
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from joint_qe.errors import JointQeError, first_line
from joint_qe.records import Estimate

Model = TypeVar("Model", bound=BaseModel)

# Lists fail at their first fault. To describe a million faults would hold the interpreter's lock for seconds.


class InputRow(BaseModel):
    model_config = ConfigDict(strict=True)

    src: str = Field(examples=["The shop is closed today."])
    mt: str = Field(examples=["Der Laden ist heute geschlossen."])
    id: int | str | None = Field(None, description="Copied to the answer. The default is the row's position.")
    system: str | None = None
    lang: str | None = Field(None, examples=["en-de"])
    tokens: list[str] | None = Field(None, fail_fast=True, description="The engine's subwords.")
    logprobs: list[float] | None = Field(None, fail_fast=True, description="Their natural-log probabilities.")


class ScoreRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    rows: list[InputRow] = Field(fail_fast=True)
    markup: bool = Field(False, description="The model does not read tags and placeholders.")
    rules: bool | None = Field(
        None,
        description="By default the rules check each row that gets a decision. "
        "With true they check every row, and also compare the rows. With false they do not run.",
    )


class Candidates(BaseModel):
    model_config = ConfigDict(strict=True)

    src: str
    candidates: list[str] = Field(min_length=1, fail_fast=True)
    lang: str | None = None


class RerankRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    rows: list[Candidates] = Field(fail_fast=True)


class ScoreAnswer(BaseModel):
    signature: str
    rows: list[Estimate]


class Choice(BaseModel):
    best: int = Field(description="The chosen candidate's position.")
    tied: int = Field(description="How many candidates are as good, with the chosen one.")
    candidates: list[Estimate]


class RerankAnswer(BaseModel):
    signature: str
    rows: list[Choice]


class Refusal(BaseModel):
    error: str


def parse_json(body: bytes) -> object:
    try:
        # With a hook in Python, other threads get their turns while a long body is read.
        return json.loads(body, object_hook=lambda item: item)
    except (ValueError, RecursionError) as error:
        raise JointQeError(f"the body is not JSON ({first_line(error):.120}); see /openapi.json") from None


def validated(model: type[Model], content: object) -> Model:
    known = model.model_fields
    if isinstance(content, dict) and (unknown := next((key for key in content if key not in known), None)) is not None:
        content = {key: content[key] for key in (*known, unknown) if key in content}  # one is enough for the error
    try:
        return model.model_validate(content)
    except ValidationError as error:
        fault = error.errors(include_url=False, include_input=False)[0]
        raise invalid(fault["loc"], fault["msg"]) from None


def invalid(path: tuple[int | str, ...], fault: str) -> JointQeError:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    return JointQeError(f"{place or 'the body':.200}: {fault}; see /openapi.json")
