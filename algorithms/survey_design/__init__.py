"""Where the next seabed samples would improve a map most."""
