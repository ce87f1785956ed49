"""A correlation function for every sea cell, as data assimilation needs it."""
