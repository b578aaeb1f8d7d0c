"""The service's replies as typed, frozen objects."""
