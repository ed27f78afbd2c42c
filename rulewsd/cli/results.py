"""Names that have moved to `options` and `terminal`."""

from rulewsd.cli.options import all_option, json_option
from rulewsd.cli.terminal import WANTING, echo, echo_json

__all__ = ["WANTING", "all_option", "echo", "echo_json", "json_option"]
