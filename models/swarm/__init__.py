"""Population searches that choose a network's starting weights."""
