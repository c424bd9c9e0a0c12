"""The REST API. Handlers only authorise, load and delegate."""
