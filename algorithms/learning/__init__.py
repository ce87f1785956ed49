"""Learning from samples in space: the ensemble, its validation and its calibration."""
