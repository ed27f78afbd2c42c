"""Rule file + text -> senses, and why."""
