"""Top layer: the `lessonlib` command."""
