"""The workbench: a page of plain ES modules that does the main jobs through the public API."""
