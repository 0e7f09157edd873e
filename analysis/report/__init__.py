"""A report of stored results: one page, with its tables and figures also as files."""

from .writing import write_report

__all__ = ["write_report"]
