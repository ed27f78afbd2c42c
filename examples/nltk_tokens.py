"""Senses for a list of tokens, from a tagger with NLTK's interface."""

from pathlib import Path

from nltk.tokenize import TreebankWordTokenizer

from rulewsd.integrations.nltk_tagger import SenseTagger

tagger = SenseTagger(Path(__file__).with_name("bank.rules"))
print(tagger.tag(TreebankWordTokenizer().tokenize("The bank's loans aren't cheap.")))

gold = [[("river", None), ("banks", "shore")], [("blood", None), ("bank", "store")]]
print(tagger.accuracy(gold))
