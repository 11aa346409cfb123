"""Bottom layer: losses, weights, bounds and data. No plots and no widgets."""
