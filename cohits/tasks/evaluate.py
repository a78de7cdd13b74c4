"""Evaluating on a store's log, from its saved settings."""

from collections.abc import Callable
from typing import Any

from cohits.evaluation import run
from cohits.evaluation.options import SiteEvaluateOptions
from cohits.evaluation.results import Evaluation
from cohits.graph.model import Graph
from cohits.graph.stores.interface import Store
from cohits.graph.writing import settings
from cohits.tasks.lists import configure


def evaluate(store: Store, graph: Callable[[], Graph], keywords: dict[str, Any]) -> Evaluation:
    """Compare methods as the keywords of `Site.evaluate` say, and save the tuned settings if they ask for that."""
    save = SiteEvaluateOptions.among(keywords).save
    saved = settings.saved(store.read.metadata())["methods"]
    evaluation = run.evaluate(graph(), settings=saved, **{name: keywords[name] for name in keywords.keys() - {"save"}})
    for name, tuned in evaluation.tuned.items() if save else ():
        configure(store, name, {setting: tuned[setting] for setting in evaluation.tables[0].settings[name]})
    return evaluation
