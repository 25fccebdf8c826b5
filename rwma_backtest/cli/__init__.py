"""The command line: options in, one call, output. Heavy imports are lazy, so that `--help` is quick."""
