"""Every algorithm as users run it, with all its default outputs, at two sizes."""
