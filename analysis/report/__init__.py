"""One self-contained page for any stored run."""
