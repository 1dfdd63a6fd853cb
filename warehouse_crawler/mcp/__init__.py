"""The MCP server: one warehouse, read-only, for an assistant."""
