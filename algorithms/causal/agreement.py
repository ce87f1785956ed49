"""Whether the groups agree on each link."""

import numpy as np
import pandas as pd

from .comparison import Comparison
from .graph import DIRECTED


def agreement_table(comparison: Comparison) -> pd.DataFrame:
    """A row per pair, lag and group, with the strength also where there is no link.

    A lag-0 pair is listed in the direction that most groups find; the others have the link `<--`.
    `consensus` is `present` if all groups have the link, with one sign and no opposite directions,
    `absent` if none has it, and else `mixed`.
    """
    graphs, has = comparison.graphs, comparison.has_variable
    marks = np.stack([graph.marks for graph in graphs], axis=3)
    strength = np.stack([graph.strength for graph in graphs], axis=3)
    p_value = np.stack([graph.p_value for graph in graphs], axis=3)
    is_member = (has.T[:, None, None] & has.T[None, :, None]) & np.ones(marks.shape, bool)

    votes = (marks[:, :, 0] == DIRECTED).sum(axis=2)
    is_listed = is_member.copy()
    is_listed[:, :, 0] &= ((votes > votes.T) | np.triu(votes == votes.T, 1))[:, :, None]

    is_link = marks != ""
    members, finders = is_member.sum(axis=3), is_link.sum(axis=3)
    is_split = (is_link & (strength > 0)).any(axis=3) & (is_link & (strength < 0)).any(axis=3)
    is_split[:, :, 0] |= (votes > 0) & (votes.T > 0)
    consensus = np.select(
        [finders == 0, (finders == members) & ~is_split], ["absent", "present"], "mixed"
    )

    source, target, lag, group = rows = np.nonzero(is_listed)
    names = np.array(comparison.variables, object)
    table = pd.DataFrame(
        {
            "run": comparison.run,
            "source": names[source],
            "target": names[target],
            "lag": lag,
            "group": np.array(comparison.groups, object)[group],
            "strength": strength[rows],
            "p_value": p_value[rows],
            "link": marks[rows],
            "significant": is_link[rows],
            "consensus": consensus[rows[:3]],
            "significant_share": finders[rows[:3]] / members[rows[:3]],
        }
    )
    medians = table.groupby([source, target, lag]).strength.transform("median")
    return table.assign(median_strength=medians)
