"""Everything that a user put in, as JSON Lines, and loading that back."""
