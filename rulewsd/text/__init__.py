"""Tokens, sentences, lemmas and parts of speech."""
