"""Length-scales, networks and regions of gridded series, after Higgs et al. (2024)."""
