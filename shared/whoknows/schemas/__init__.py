"""The bodies of the REST API, shared by the service and the client."""
