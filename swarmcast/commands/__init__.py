"""The commands that call a service, through the client."""
