"""The catalogue of features, one file a family."""
