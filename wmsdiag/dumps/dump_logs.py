"""This goes when its importer has switched."""

from wmsdiag.dumps.stored_logs import folder

__all__ = ["folder"]
