"""Every term that the pages use, defined once."""
