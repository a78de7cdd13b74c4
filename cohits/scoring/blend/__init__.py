"""The default method: Co-HITS from the reader's own history, weighed with text and trends by a small ranker."""

from cohits.scoring.blend.scorer import Blend

__all__ = ["Blend"]
