"""Front doors: the command line, the browser page and the learning environments."""
