"""Readers and writers of labelled and running text, a format each."""
