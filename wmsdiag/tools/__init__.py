"""The tools. They know nothing of MCP, cassettes or the demo tenant."""
