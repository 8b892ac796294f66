"""Structure within a series and across many."""
