"""Results as files to hand over."""
