"""Results on standard output, made to read well at 80 columns."""
