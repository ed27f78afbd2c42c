"""Labelled occurrences -> trees -> blocks of rules and cues."""
