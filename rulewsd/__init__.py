"""Word sense disambiguation by rules that people can read and change."""
