"""Speed and scale. `python -m benchmarks.speed DATA` runs every part; `--help` lists them."""
