"""Every model, on one contract."""
