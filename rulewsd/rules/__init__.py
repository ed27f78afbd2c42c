"""The rule file: its model, parser, writer and checks."""
