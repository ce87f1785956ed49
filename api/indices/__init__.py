"""From gridded model output to the series that causal discovery takes."""
