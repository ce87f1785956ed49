"""The shape of the seabed, and its distance from the coast."""
