"""The rule language: its grammar, and syntax highlighting for editors."""
