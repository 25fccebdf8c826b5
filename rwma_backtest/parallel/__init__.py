"""Where the work on each symbol of a list is done: here, in worker processes, or on a Dask cluster."""
