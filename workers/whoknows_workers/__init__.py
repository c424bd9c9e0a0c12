"""The Celery workers: everything that may take longer than a request."""
