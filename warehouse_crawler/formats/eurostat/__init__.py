"""The bulk downloads of Eurostat: data in TSV, and code lists in DIC."""
