"""Plumbing that every stage shares. Nothing here is public."""
