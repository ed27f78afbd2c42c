"""Evidence beyond the labels: descriptions, raw text, a pretrained encoder and word vectors.

A teacher is given a word's task, its training set and several tables of labels, each senses x cases. It
returns the same tables with its probabilities in the columns that held no label.
"""
