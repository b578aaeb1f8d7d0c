"""Methods that map the drivers' levels to the target's level."""
