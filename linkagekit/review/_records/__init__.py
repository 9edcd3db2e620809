"""A sample of records, which can show the matches that a linker never scored."""
