"""The service's requests, and for OpenAPI the shape of its responses."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

MAX_BATCH = 1000
MAX_TEXT = 100_000  # characters

Item = TypeVar("Item")
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Many = Annotated[list[Item], Field(max_length=MAX_BATCH)]


class _Request(BaseModel):
    # A misspelt option must not be passed over in silence.
    model_config = ConfigDict(extra="forbid", strict=True)


class TagOptions(_Request):
    pretokenized: bool = Field(False, description="Keep every chunk between spaces whole.")


class TagRequest(TagOptions):
    text: Text


class TagBatchRequest(TagOptions):
    texts: Many[Text]


class ParseOptions(_Request):
    region: str | None = Field(None, max_length=100, description="Settles ambiguous names.")


class ParseRequest(ParseOptions):
    text: Text


class ParseBatchRequest(ParseOptions):
    texts: Many[Text]


class ScoreOptions(_Request):
    model: str | None = Field(None, max_length=100, description="A matcher that /health lists.")


class Pair(_Request):
    a: Text
    b: Text


class ScoreRequest(Pair, ScoreOptions):
    pass


class ScoreBatchRequest(ScoreOptions):
    pairs: Many[Pair]


class SearchOptions(_Request):
    top: int = Field(3, ge=1, le=100)
    min_score: float | None = Field(None, ge=0, le=1)


class SearchRequest(SearchOptions):
    question: Text


class SearchBatchRequest(SearchOptions):
    questions: Many[Text]


class Element(BaseModel):
    text: str
    start: int = Field(description="In Unicode code points, not UTF-16 units.")
    end: int = Field(description="Exclusive.")
    label: str


class Span(Element):
    score: float


class Tagged(BaseModel):
    text: str
    tokens: list[Span]
    spans: list[Span]


class Division(BaseModel):
    name: str
    code: str | None


class Place(BaseModel):
    province: Division | None
    city: Division | None
    district: Division | None
    town: Division | None


class FormerName(BaseModel):
    name: str
    now: list[str]


class Contact(BaseModel):
    name: str | None
    phone: str | None


class Address(Place, Contact):
    text: str
    standard: str
    spans: list[list[int]]
    score: float
    elements: list[Element]
    candidates: list[Place]
    former_names: list[FormerName]
    conflicts: list[str]
    postcode: str | None
    other_phones: list[str]
    role: Literal["recipient", "sender", "superseded"] | None


class Parsed(BaseModel):
    text: str
    addresses: list[Address]
    contacts: list[Contact]


class Scored(BaseModel):
    a: str
    b: str
    score: float


class Answer(BaseModel):
    text: str
    line: int
    score: float
    question: str | None = Field(None, description="The entry's wording that matched best.")
    columns: dict[str, Any] = Field({}, description="The entry's other columns.")


class Found(BaseModel):
    question: str
    answers: list[Answer] = Field(description="Best first. Empty means no answer.")
    nearest: Answer | None = Field(None, description="With no answer, the closest miss.")


class Batch(BaseModel, Generic[Item]):
    results: list[Item]


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    matchers: list[str]
    faq: bool


class Fault(BaseModel):
    error: str
    field: str | None
