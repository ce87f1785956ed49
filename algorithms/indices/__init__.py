"""From gridded model output to series: regional means and the indices of Bénard et al."""
