"""Bottom layer: the questions as plain data, their marking, and saved answers. No widgets."""
