"""Every failure becomes a status and {"detail": "one message"}. The log never repeats what a request held."""

import json
import logging
import traceback

from fastapi.exceptions import RequestValidationError
from starlette.requests import Request
from starlette.responses import Response

from cohits.errors import CohitsError, InputError, NotFoundError, StoreError

log = logging.getLogger("cohits")
_STATUSES = {NotFoundError: 404, InputError: 422, StoreError: 503}


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    # Not orjson, which refuses the broken characters that a message may quote.
    return Response(json.dumps({"detail": message}), status, headers, "application/json")


def response_to(error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    if status == 500:
        log_failure("answering a request", error)
    if isinstance(error, CohitsError):
        message = error.cause.spelled(lambda option: option.name)  # its advice is of options that no request has
    else:
        message = "the service failed: its log says where"
    return refusal(status, message, {"Retry-After": "5"} if status == 503 else None)


async def invalid_request(_: Request, error: RequestValidationError) -> Response:
    problems = (f"{'.'.join(map(str, problem['loc']))[:100]}: {_cause(problem)}" for problem in error.errors()[:5])
    return refusal(422, "\n".join(problems))


def _cause(problem: dict[str, str]) -> str:
    if problem["type"] == "extra_forbidden":
        return "there is no such parameter; /docs lists those that there are"
    return problem["msg"].removeprefix("Value error, ")


def log_failure(doing: str, error: Exception) -> None:
    """The error's type and place, without its message, which could hold a reader's id."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("cohits: %s while %s\n%s", type(error).__name__, doing, frames)
