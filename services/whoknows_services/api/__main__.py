"""`whoknows serve` starts this, with the descriptor of a socket that it has already bound."""

import socket
import sys

import uvicorn

from whoknows_services.api.server import OPTIONS

uvicorn.Server(uvicorn.Config(**OPTIONS)).run([socket.socket(fileno=int(sys.argv[1]))])
