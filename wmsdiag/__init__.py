"""Offline-first diagnostic harness and MCP server for Mecalux Easy WMS.

The public interface is the commands, the tools, the file formats and the pytest plugin.
`__version__` is the only public Python name; every module below is private.
"""

__version__ = "0.3.0"
__all__ = ["__version__"]
