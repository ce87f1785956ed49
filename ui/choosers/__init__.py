"""Parameter widgets that know the data. Each is a line of plain text, with a list to fill it."""

WIDGET_TYPE = "shelfsea_chooser"
