"""From a series to a supervised table that cannot see the future."""
