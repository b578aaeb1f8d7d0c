"""The client's replies as people read them in a terminal."""
