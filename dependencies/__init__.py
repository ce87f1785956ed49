"""The Python packages that Shelf Sea needs, and how to get them. Uses only the standard library."""
