"""`swarmcast demo`: a temporary service, and a tour of it."""
