"""The web pages. They are static files that use only the public REST API."""
