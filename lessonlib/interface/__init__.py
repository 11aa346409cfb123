"""Interface layer: the explorer, the question card, shared panels and the theme."""
