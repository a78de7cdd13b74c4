"""Methods by name. Each is imported only when asked for, to keep commands quick to start."""

from collections.abc import Mapping
from importlib import import_module
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from cohits.errors import InputError
from cohits.options import Options, Placeholder, refuse_unknown

DEFAULT = "blend"
METHODS = {
    "blend": "blend:Blend",
    "cohits": "paper:CoHits",
    "cohits-iterative": "paper:IterativeCoHits",
    "content": "paper:Content",
    "hits": "paper:Hits",
    "svd": "factors:Svd",
    "mf": "factors:Mf",
    "popular": "baselines:Popular",
    "trending": "baselines:Trending",
}


def _known(name: str) -> str:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f"there is no method {name!r:.100}; choose from {', '.join(METHODS)}")
    return name


MethodName = Annotated[str, Field(json_schema_extra={"enum": [*METHODS]}), AfterValidator(_known), Placeholder("NAME")]
CHOICES = f"{', '.join(METHODS)} (default: {DEFAULT})"


def make(name: str, saved: Mapping[str, Any] | None = None, **changes: Any) -> Any:
    """Return the named method, with its saved settings and then these changes in place of its defaults."""
    module, _, attribute = METHODS[_known(name)].partition(":")
    settings: type[Options] = getattr(import_module(f"cohits.scoring.{module}"), attribute)
    refuse_unknown(changes, [setting for setting, field in settings.model_fields.items() if field.repr], name)
    # A change may mend a wrong setting, which an earlier release could save.
    kept = {setting: value for setting, value in (saved or {}).items() if setting not in changes}
    if changes:
        # Saved values are JSON, and may be converted. The changes come from Python, and may not.
        return settings.parsed(kept | changes, name).replaced(**changes)
    try:
        return settings.parsed(kept, name)
    except InputError as error:
        raise InputError(f"a saved setting of {name} is wrong, and site.configure can mend it: {error}") from None
