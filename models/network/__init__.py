"""The one-hidden-layer network and its trainers."""
