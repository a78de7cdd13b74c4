"""Settings saved in the store: each method's own, the blend's calibration, and the retention period."""

import json
from typing import Any

from cohits.graph.stores.interface import Marker
from cohits.graph.writing.edit import Edit
from cohits.times import DAY, NO_TIME, now


def saved(marker: Marker) -> dict[str, Any]:
    return {"methods": {}, "calibration": None, "retention": None} | json.loads(marker.settings)


def save(edit: Edit, changed: dict[str, Any]) -> None:
    """A method's settings are merged with its saved ones. Anything else is replaced."""
    settings = saved(edit.marker)
    methods = settings["methods"]
    for name, values in changed.get("methods", {}).items():
        methods[name] = methods.get(name, {}) | values
    edit.marker.settings = json.dumps(settings | changed | {"methods": methods}, sort_keys=True)


def oldest_kept(marker: Marker) -> int:
    """Views before this are past the retention period. It moves once a day, since each move rebuilds snapshots."""
    retention = saved(marker)["retention"]
    return (now() - retention) // DAY * DAY if retention else NO_TIME
