"""Length-scales, networks and regions from gridded ocean series."""
