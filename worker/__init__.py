"""The Celery app, the job runner and the sweeper."""
