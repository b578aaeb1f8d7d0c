"""What the routes and the worker do, as plain functions."""
