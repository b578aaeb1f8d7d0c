"""Known parts of a target, taken out before a method sees it and put back into its forecast."""
