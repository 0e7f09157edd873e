"""A folder of results: its manifest, its receipts, and writing it safely."""
