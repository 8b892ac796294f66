"""The backtest, its scores and what they mean."""
