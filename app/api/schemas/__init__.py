"""The shapes of requests and replies, where they add to those of the core."""
