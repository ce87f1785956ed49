"""What a links table says was found."""


def significant(links):
    return links[links.significant == 1]


def cross_links(links):
    """The (source, target, lag) of each link between two different variables."""
    rows = significant(links).query("source != target")
    return list(zip(rows.source, rows.target, rows.lag, strict=True))
