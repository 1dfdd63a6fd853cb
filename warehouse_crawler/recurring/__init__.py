"""Crawl the sites of warehouse.toml, now or when they are due, here or on a Dask cluster."""
