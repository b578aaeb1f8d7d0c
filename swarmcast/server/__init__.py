"""The commands that run the service, as opposed to calling it."""
