"""The HTTP service and the editors' page. It needs the `serve` extra."""
