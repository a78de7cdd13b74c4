"""Files and frames become checked articles and views; text becomes terms."""
