"""Where cells are: ground distance, cell area, neighbours, and the way onto a map."""
