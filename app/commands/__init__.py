"""The commands. Each imports its work when it is called, so that `--help` answers at once."""
