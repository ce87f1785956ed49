"""What is handed to a client: polygons, a printed map, and the next samples."""
