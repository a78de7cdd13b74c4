"""What requests and replies hold. FastAPI checks requests against these, and describes both in OpenAPI."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator

from cohits.ingest.fields import ARTICLE_FIELDS, ArticleField
from cohits.ingest.timestamps import parse_time
from cohits.ingest.views import NO_READER
from cohits.results import Basis, Recommendation
from cohits.scoring.registry import METHODS
from cohits.tasks.question import MAX_IDS, MAX_K, Filters, Question, as_id
from cohits.times import duration, to_datetime

MAX_VIEWS = 10_000  # in one post, which is one transaction
MAX_ARTICLES = 1_000
_MOST_KEYS = 30


def _someone(user: str) -> str:
    if user.strip() in NO_READER:  # ingest leaves such rows out, and a view that is acknowledged must be kept
        raise ValueError("it names no reader")
    return user


def _method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"choose from {', '.join(METHODS)}")
    return name


Id = Annotated[str, BeforeValidator(as_id)]
Ids = Annotated[tuple[Id, ...], Field(max_length=MAX_IDS, fail_fast=True)]
_TIME_FORMAT = "ISO 8601 or Unix seconds; UTC unless it names a zone"
Time = Annotated[str | int | float | None, Field(description=_TIME_FORMAT)]
MethodName = Annotated[str, Field(json_schema_extra={"enum": [*METHODS]}), AfterValidator(_method)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not pass for no filter

    @model_validator(mode="before")
    @classmethod
    def _few_keys(cls, given: Any) -> Any:
        """Otherwise each unknown key would make an error of its own."""
        if isinstance(given, dict) and len(given) > _MOST_KEYS:
            unknown = next(key for key in given if key not in cls.model_fields)
            raise ValueError(f"it has {len(given):,} keys, and {unknown[:60]!r} is none that it may have")
        return given


class ListOptions(_Request):
    k: int = Field(10, ge=1, le=MAX_K, description="The length of the list")
    explain: bool = Field(False, description="Say why each article is on the list")
    category: Ids = Field((), description="Only these categories")
    max_age: str | None = Field(None, description="Only articles published within, say, 48h or 7d")
    exclude: Ids = Field((), description="Articles to leave out")
    method: MethodName | None = Field(None, description="Another method than the served one, for comparing")

    def question_for(self, user: str | None, read: tuple[str, ...]) -> Question:
        age = None if self.max_age is None else duration(self.max_age)
        return Question(user, read, self.k, Filters(self.category, age, self.exclude), self.explain)


class Ask(ListOptions):
    user: Id | None = Field(None, description="A reader's id")
    read: Ids = Field((), description="Ids or URLs of articles just read, oldest first")

    def question(self) -> Question:
        return self.question_for(self.user, self.read)


class AskSimilar(ListOptions):
    article: Id = Field(description="An article's id or URL")


class View(_Request):
    """A view names its article by `article_id` or by `url`. Without a time, it is stamped on arrival."""

    user_id: Annotated[Id, AfterValidator(_someone)]
    article_id: Id | None = None
    url: str | None = None
    time: Time = None

    def row(self, arrival: int) -> dict[str, Any]:
        # Read here, since in a batch another client's date could settle what 01/02/2024 means.
        moment = arrival if self.time in (None, "") else parse_time(self.time)
        return {"user_id": self.user_id, "article_id": self.article_id, "url": self.url, "time": to_datetime(moment)}


def _posted(field: ArticleField) -> Any:
    """Return the type and the default with which a request may give one of an article's fields."""
    if field.kind == "time":
        return Time, Field(None, description=f"{field.description}: {_TIME_FORMAT}")
    names = Annotated[list[str], Field(fail_fast=True)]
    return str | names | None if field.kind == "list" else str | None, Field(None, description=field.description)


_ARTICLE_FIELDS: dict[str, Any] = {"article_id": (Id | None, None)} | {
    field.name: _posted(field) for field in ARTICLE_FIELDS
}


class Article(create_model("ArticleFields", __base__=_Request, **_ARTICLE_FIELDS)):  # type: ignore[misc]
    """It needs `article_id` or `url`. A field that is left out keeps its stored value, and null clears it."""

    withdrawn: bool = False


class Hide(_Request):
    articles: Ids = Field(min_length=1)
    undo: bool = False


class Forget(_Request):
    users: Ids = Field(min_length=1)
    dry_run: bool = Field(False, description="Only count the readers who would be deleted")


@dataclass
class Answer:
    items: list[Recommendation]
    basis: Basis
    unknown: list[str]


@dataclass
class Headline:
    article_id: str
    title: str
    categories: list[str]
    published: datetime | None


@dataclass
class Problem:
    detail: str
