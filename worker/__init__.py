"""A worker process: Celery wakes it, and it runs the queue's tasks."""
