"""Graphs as GraphML, for programs such as Gephi and Cytoscape."""

from collections.abc import Sequence
from pathlib import Path

import networkx as nx

from ..causal.graph import CausalGraph


def write_graphml(path: Path, network: nx.Graph) -> None:
    nx.write_graphml(network, path)


def causal_network(graphs: Sequence[CausalGraph]) -> nx.MultiDiGraph:
    """One directed graph, with a node per group and variable, and an edge per link."""
    network = nx.MultiDiGraph()
    for graph in graphs:
        node = {name: f"{graph.group}/{name}" for name in graph.variables}
        for name in graph.variables:
            network.add_node(node[name], label=name, group=graph.group, run=graph.run)
        for source, target, lag, strength, mark in graph.links():
            key = network.number_of_edges()
            network.add_edge(node[source], node[target], key, lag=lag, strength=strength, link=mark)
    return network
