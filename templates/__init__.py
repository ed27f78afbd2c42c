"""The pages: jinja2 templates, with their style sheet and scripts."""
