"""Positions, groups and outlines, from tables and map files."""
