"""A subgraph for NetworkX, and as GraphML for Gephi, Cytoscape and the like."""

import re
from dataclasses import asdict
from pathlib import Path

import networkx as nx

from cohits.explore.nodes import ReaderNode, SubgraphNodes
from cohits.files import replacing

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(subgraph: SubgraphNodes) -> nx.Graph:
    """Build the bipartite graph, in which the reader whom the list is for has the role "target"."""
    graph = nx.Graph()
    for article in subgraph.articles:
        attributes = {name: value for name, value in asdict(article).items() if value is not None and name != "id"}
        graph.add_node(f"article:{article.id}", bipartite=1, article_id=article.id, **attributes)
    history, user = subgraph.ids("read"), subgraph.user or ""
    target = ReaderNode(user, shared=len(history), articles=history)
    for reader in (target, *subgraph.readers):
        node, role = f"reader:{reader.id}", "target" if reader is target else "other"
        graph.add_node(node, bipartite=0, user_id=reader.id, role=role, shared=reader.shared)
        graph.add_edges_from((node, f"article:{article}") for article in reader.articles)
    return graph


def write_graphml(subgraph: SubgraphNodes, path: Path) -> None:
    graph = nx.relabel_nodes(to_networkx(subgraph), _for_xml)
    for _, values in graph.nodes(data=True):
        values.update({name: _for_xml(value) for name, value in values.items() if isinstance(value, str)})
    with replacing(path) as file:
        nx.write_graphml(graph, file, named_key_ids=True)


def _for_xml(text: str) -> str:
    """XML cannot hold most control characters, even escaped, so they are spelt out."""
    return _NOT_IN_XML.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
