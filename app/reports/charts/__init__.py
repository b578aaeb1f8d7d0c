"""The charts, drawn with matplotlib. Importing any of these modules is slow."""
