"""Where a few stations would tell most about a whole field."""
