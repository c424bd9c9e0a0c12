"""How uvicorn runs the application."""

from typing import Any

OPTIONS: dict[str, Any] = {
    "app": "whoknows_services.api.app:create_app",
    "factory": True,
    "http": "whoknows_services.api.protocol:BoundedHeaders",
    "ws": "none",
    "log_config": None,
    "access_log": False,
    "server_header": False,
    "proxy_headers": False,
    # Above the 60 s of common proxies, so that they never reuse a connection just as it closes.
    "timeout_keep_alive": 75,
    "timeout_graceful_shutdown": 5,
}
