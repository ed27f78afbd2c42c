"""Scores, baselines, folds and the difference between two rule files."""
