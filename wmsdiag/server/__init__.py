"""The MCP adapter. Only the commands that speak MCP import it, because the SDK takes a second to load."""
