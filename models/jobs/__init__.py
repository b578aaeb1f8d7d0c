"""From a spec and a table to a trained model or a comparison."""
