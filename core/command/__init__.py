"""The verbs of the `lagwise` command."""
