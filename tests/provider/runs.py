"""The settings and the outputs with which any algorithm can be run."""

# The defaults run once. The other runs leave out repetition that only takes time.
QUICK = {"TREES": 10, "REPEATS": 1, "ROUNDS": 10, "SIZE": 30}


def destinations(definitions, folder, tables="csv", reports=True):
    found = {}
    for name, definition in definitions.items():
        if definition.isDestination() and (reports or name != "OUTPUT_REPORT"):
            ending = tables if definition.type() == "sink" else definition.defaultFileExtension()
            found[name] = folder / f"{name} é{'.' * bool(ending)}{ending}"
    return found
