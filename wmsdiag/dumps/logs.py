"""This goes when its importer has switched."""

from wmsdiag.dumps.stored_logs import LogCopier

__all__ = ["LogCopier"]
