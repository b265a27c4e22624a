"""Compressors."""

__all__: list[str] = []
