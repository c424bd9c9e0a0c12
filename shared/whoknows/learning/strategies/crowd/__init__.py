"""The `crowd` strategy: many labelers, none of whom is taken at its word."""

from whoknows.learning.strategies.crowd.strategy import CROWD

__all__ = ["CROWD"]
