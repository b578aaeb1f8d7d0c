"""One module for each resource. A route turns HTTP into a call of a service, and its result back."""
