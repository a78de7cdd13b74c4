"""Errors whose message is meant for the user. The CLI prints them without a traceback."""

from cohits.messages import Message, Option, Spelling, as_keyword


class CohitsError(Exception):
    """The base of every error that cohits raises on purpose.

    `advice` says which option would help. It is kept apart because the HTTP service has no such options to offer.
    """

    def __init__(self, cause: str | Message = "", advice: Message | None = None) -> None:
        super().__init__(cause, advice)
        self.cause = cause if isinstance(cause, Message) else Message("{}", cause)
        self.advice = advice

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spelling: Spelling) -> str:
        """The cause and the advice, with their options as an interface writes them."""
        return self.cause.spelled(spelling) + (f": {self.advice.spelled(spelling)}" if self.advice else "")

    @property
    def options(self) -> list[Option]:
        """The options that the message names."""
        return self.cause.options + (self.advice.options if self.advice else [])


class InputError(CohitsError, ValueError):
    """A file, row or argument cannot be used. Nothing was written."""


class NotFoundError(InputError):
    """An id names nothing in the store."""


class UnknownOptionError(InputError, TypeError):
    """An option was given that the call does not have."""


class StoreError(CohitsError):
    """The store cannot be used as it is: a wrong password, a newer format, someone else's data."""


class StoreUnavailableError(StoreError):
    """The store does not answer. Trying again later may work."""


class RefreshRunningError(CohitsError):
    """Another refresh holds the lock."""


class ConvergenceError(CohitsError):
    """A solve did not reach its tolerance."""


class MissingExtraError(CohitsError):
    """An optional part of cohits is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(f"this needs the '{extra}' extra: run pip install '.[{extra}]' in the cohits folder")
        self.args = (extra,)  # what pickle makes it again from
