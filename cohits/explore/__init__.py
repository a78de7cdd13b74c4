"""Looking at the graph: queries for Neo4j Browser, and a reader's subgraph for NetworkX or as a picture."""
