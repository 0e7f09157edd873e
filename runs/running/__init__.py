"""Playing an experiment's runs, in pieces, here or on workers."""
