"""The MCP server: the actions, as tools for coding agents."""
