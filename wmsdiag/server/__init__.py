"""The MCP adapter. Only the commands that speak MCP import the modules that use the SDK, which is slow to load."""
