"""The command line: options in, one call, output. Heavy imports wait inside the commands."""
