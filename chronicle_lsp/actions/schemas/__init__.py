"""The JSON that actions return, described for `schema`, MCP clients and the LSP extension.

Results build their JSON themselves, so that a read need not load pydantic. Tests hold real results
to these models. A field with a default is a key that may be absent.
"""
