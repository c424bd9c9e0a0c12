"""Running every part on one machine, for `serve` and `demo`."""
