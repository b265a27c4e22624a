__version__ = "0.3.0"

SIZES_VERSION = "0.1.0"
"""Stands for ncdialect in the size cache's keys, and is what the first releases wrote there.

A release leaves it alone. A built-in compressor whose sizes change gets another `version`.
"""
