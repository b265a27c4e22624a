"""From a table to an atlas's cells: find the layout, and give every column a role."""
