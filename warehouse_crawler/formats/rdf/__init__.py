"""RDF, with the Data Cube vocabulary."""
