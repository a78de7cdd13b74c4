"""The stores, the snapshot derived from them, and the Graph that scipy gets."""
