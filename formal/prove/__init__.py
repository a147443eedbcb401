"""Proves the generated RTL. docs/formal.md says what each proof shows."""
