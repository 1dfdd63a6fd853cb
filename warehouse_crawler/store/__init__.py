"""The warehouse on disk: a catalogue that commits, and WARC and Parquet files that only hold."""
