"""SDMX data and structures, in XML, JSON and CSV."""
