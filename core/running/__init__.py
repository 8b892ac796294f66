"""Tasks, the executors that run them, and the result cache."""
