"""Learning again over a rule file: keeping what a person did to it, and the rules that still stand.

`output` reads and writes the file. `earlier` says what in a block is a person's work, and `tasks` gives that
to the learner. `rebuilding` puts the work back into the learner's block, `blocks` chooses between that and
the earlier one, and `files` puts the whole file together. `differences` and `merge` compare and merge
versions of a block. The edits themselves are found by `rules.edits`.
"""

from rulewsd.relearning.files import assemble_file, block_text, without_learned
from rulewsd.relearning.output import OutputFile
from rulewsd.relearning.tasks import prepare_tasks

__all__ = ["OutputFile", "assemble_file", "block_text", "prepare_tasks", "without_learned"]
