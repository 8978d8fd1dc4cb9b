"""The parts of benchmark_speed.py."""
