"""The commands as plain functions, a module each."""
