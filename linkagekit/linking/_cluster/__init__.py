"""The stages of a linker, run on each partition of tables that are spread over a Dask cluster."""
