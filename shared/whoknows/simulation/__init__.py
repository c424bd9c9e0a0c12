"""Simulated labelers and experiments, on the same learning code as the workers."""
