"""A model as it is saved and exported."""
