"""What each reader of a news site should read next."""

__version__ = "0.1.0"
