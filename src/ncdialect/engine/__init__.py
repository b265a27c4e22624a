"""Engine."""

__all__: list[str] = []
