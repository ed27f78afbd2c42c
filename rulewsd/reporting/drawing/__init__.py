"""Pictures of a word's tree and rules: rules or tree -> boxes -> DOT -> SVG, PNG, or text."""

from rulewsd.reporting.drawing.colours import sense_colours
from rulewsd.reporting.drawing.flow import rules_picture
from rulewsd.reporting.drawing.picture import Picture
from rulewsd.reporting.drawing.tree import tree_picture

__all__ = ["Picture", "rules_picture", "sense_colours", "tree_picture"]
