"""The folder that a user works in: rwma.toml, and the files to start from."""
