"""Every reader's list, stored and written to a file."""
