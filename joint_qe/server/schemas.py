"""The JSON of requests and answers, from which the OpenAPI description is made."""

from pydantic import BaseModel, ConfigDict, Field

from joint_qe.records import Estimate


class InputRow(BaseModel):
    model_config = ConfigDict(strict=True)

    src: str = Field(examples=["The shop is closed today."])
    mt: str = Field(examples=["Der Laden ist heute geschlossen."])
    id: int | str | None = Field(None, description="Copied to the answer. The default is the row's position.")
    system: str | None = None
    lang: str | None = Field(None, examples=["en-de"])
    tokens: list[str] | None = Field(None, description="The engine's subwords.")
    logprobs: list[float] | None = Field(None, description="Their natural-log probabilities.")


class ScoreRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    rows: list[InputRow]
    markup: bool = Field(False, description="The model does not read tags and placeholders.")
    rules: bool = Field(False, description="Each row also gets the findings of the rule checks.")


class Candidates(BaseModel):
    model_config = ConfigDict(strict=True)

    src: str
    candidates: list[str] = Field(min_length=1)
    lang: str | None = None


class RerankRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    rows: list[Candidates]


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
