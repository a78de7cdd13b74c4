"""The options of `cohits serve`."""

from pydantic import Field

from cohits.options import Options
from cohits.scoring.registry import CHOICES, MethodName


class ServeOptions(Options):
    """Where to listen, and which method answers."""

    host: str = Field(default="127.0.0.1", description="The address to listen on")
    port: int = Field(default=8000, ge=0, le=65_535, description="The port; 0 picks a free one")
    method: MethodName | None = Field(default=None, description=CHOICES)
