"""Run the extractors over documents, in worker processes, and hand the results to the store."""
