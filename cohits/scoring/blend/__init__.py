"""The default method: Co-HITS on the subgraph of each article read, weighed with text and trends by a small ranker."""

from cohits.scoring.blend.scorer import Blend

__all__ = ["Blend"]
