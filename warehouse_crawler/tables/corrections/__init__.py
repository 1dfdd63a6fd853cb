"""Read a table as a person says it is to be read, in the edition that they saw and in others."""
