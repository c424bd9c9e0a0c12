"""All of Redis: the keys, the scripts, and one module for each kind of record."""
