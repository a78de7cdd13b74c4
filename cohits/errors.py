"""Errors whose message is meant for the user. The CLI prints them without a traceback."""


class CohitsError(Exception):
    """The base of every error that cohits raises on purpose."""


class InputError(CohitsError, ValueError):
    """A file, row or argument cannot be used. Nothing was written."""


class NotFoundError(InputError):
    """An id names nothing in the store."""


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
