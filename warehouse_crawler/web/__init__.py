"""The web app: search, check, see the source, teach by clicking, and run crawls."""
