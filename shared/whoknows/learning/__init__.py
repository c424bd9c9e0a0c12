"""Arrays and settings in, a plan out. Nothing here does I/O or draws unseeded randomness."""
