"""Clustering."""

__all__: list[str] = []
