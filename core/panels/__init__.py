"""Work on all the series of a panel at once."""
