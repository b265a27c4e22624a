"""Distance matrices, in each of their formats."""
