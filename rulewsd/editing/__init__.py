"""Help for a person who edits rules: audits against data, and proposed fixes."""
