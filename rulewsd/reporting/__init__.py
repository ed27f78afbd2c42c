"""Pictures by Graphviz and pages by jinja2."""
