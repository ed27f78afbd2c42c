"""A pretrained encoder, from the Hugging Face hub or a folder, and how it reads senses and contexts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from rulewsd.c45.table import Floats, Indices
from rulewsd.errors import error, install_hint
from rulewsd.features import Occurrence
from rulewsd.learning.teachers.descriptions import name_in_words
from rulewsd.learning.teachers.vectors import unit
from rulewsd.rules.model import Sense

ENGLISH_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

REACH = 24  # tokens on each side of the target; time grows with it, and accuracy no longer does
MOST_PIECES = 256  # of a context; only one full of very long tokens has more
BATCH = 32
ONNX_FILES = ("onnx/model.onnx", "model.onnx")
ONNX_DATA_ENDINGS = ("_data", ".data")  # of a large model's weights, as Optimum and PyTorch name them
TOKEN_VECTORS = ("last_hidden_state", "token_embeddings")  # outputs; a head's `logits` have the same shape
BERT_FILES = ("config.json", "model.safetensors")
CENTRING = 0.5  # the share of the mean context that is taken away before descriptions are compared
TARGET_SHARE = 0.25  # of the comparison; the rest goes to the whole context

Network = Callable[[Indices], Floats]  # texts x pieces, with no padding -> texts x pieces x dimensions


class Encoder:
    """A tokeniser and a network that give a vector for each piece of a text."""

    def __init__(self, name: str) -> None:
        from tokenizers import Tokenizer

        self.name = name
        tokens = _fetch(name, "tokenizer.json")
        if tokens is None:
            remedy = "give a folder, or the name of a model at huggingface.co; its first use needs a network"
            raise error(f"cannot get `tokenizer.json` of the encoder `{name}`", remedy)
        try:
            tokenizer = Tokenizer.from_file(tokens)
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
        except ValueError as cause:
            raise error(f"cannot read the encoder's tokeniser: {cause}", file=tokens) from None
        self._network = _network(name)
        marked, (bare, *_) = self._tokenizer.encode("a").ids, self._pieces("a")
        self._opening = marked[: marked.index(bare)]
        self._closing = marked[len(self._opening) + len(self._pieces("a")) :]

    def read(
        self, word: str, senses: Sequence[Sense], occurrences: Sequence[Occurrence]
    ) -> tuple[Floats, Floats]:
        """A unit vector for each occurrence, and the senses x occurrences cosines with the descriptions.

        A sense with only a code for a name, and no description, has the cosines of the least alike.
        """
        found = self.vectors(occurrences)
        mean, cosines = found.mean(0), np.zeros((len(senses), len(found)))
        meanings = {
            at: text for at, one in enumerate(senses) if (text := one.description or name_in_words(one.name))
        }
        if meanings:
            inputs = [self._input("", word, f" means {meaning}") for meaning in meanings.values()]
            alike = np.einsum(
                "p,spd,opd->so",
                (TARGET_SHARE, 1 - TARGET_SHARE),
                unit(self._encoded(inputs) - CENTRING * mean),
                unit(found - CENTRING * mean),
            )
            cosines[list(meanings)] = alike - alike.min(0)
        return unit(unit(found - mean).reshape(len(found), -1)), cosines

    def vectors(self, occurrences: Sequence[Occurrence]) -> Floats:
        """For each occurrence, the mean vector of the target's pieces, and that of its whole context."""
        return self._encoded([self._input(*_around(one)) for one in occurrences])

    def _encoded(self, inputs: Sequence[tuple[list[int], slice]]) -> Floats:
        # Batches of one length need no padding, so a vector never depends on what it was encoded with.
        by_length = defaultdict(list)
        for at, (pieces, _) in enumerate(inputs):
            by_length[len(pieces)].append(at)
        found = {}
        for places in by_length.values():
            for start in range(0, len(places), BATCH):
                batch = places[start : start + BATCH]
                states = self._network(np.array([inputs[at][0] for at in batch], np.int64))
                for at, state in zip(batch, states, strict=True):
                    found[at] = state[inputs[at][1]].mean(0), state.mean(0)
        return np.array([found[at] for at in range(len(inputs))], float)

    def _pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def _input(self, left: str, form: str, right: str) -> tuple[list[int], slice]:
        """The pieces of a context, and where the target is among them."""
        before, through, pieces = (
            self._pieces(part.rstrip()) for part in (left, left + form, left + form + right)
        )
        # A piece may hold both the target and what touches it.
        first = max(0, min(len(before), len(through) - 1, len(pieces) - 1))
        cut = max(0, first - MOST_PIECES // 2)
        shift = len(self._opening) - cut
        target = slice(first + shift, max(first + 1, len(through)) + shift)
        return [*self._opening, *pieces[cut : cut + MOST_PIECES], *self._closing], target


def _around(one: Occurrence) -> tuple[str, str, str]:
    """The text before the target, the target, and the text after it."""
    text, starts, ends = one.passage.text, one.passage.starts, one.passage.ends
    start = starts[max(one.context.start, one.first - REACH)]
    end = ends[min(one.context.stop, one.stop + REACH) - 1]
    first, last = starts[one.first], ends[one.stop - 1]
    return text[start:first], text[first:last], text[last:end]


@cache
def load_encoder(name: str) -> Encoder:
    try:
        return Encoder(name)
    except ModuleNotFoundError as missing:
        message = f"the encoder needs the package `{missing.name}`"
        raise error(message, install_hint("neural")) from None


def _fetch(name: str, file: str) -> str | None:
    """The path of one of a model's files, downloaded if need be; None if there is no such file or model."""
    if Path(name).is_dir():
        return str(path) if (path := Path(name, file)).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return str(hf_hub_download(name, file))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError, errors.HFValidationError):
        return None
    except Exception as cause:  # the errors of the hub's HTTP client share no other base with its own
        message = f"the download of `{file}` of the encoder `{name}` failed: {str(cause).strip()}"
        raise error(message, "check the network and try again, or give a folder with the model") from None


def _network(name: str) -> Network:
    """From an ONNX file that gives a vector for each token, or else from the weights of a BERT."""
    onnx = next(filter(partial(_fetch, name), ONNX_FILES), None)
    if onnx and (network := _onnx(name, onnx)):
        return network
    config, weights = (_fetch(name, file) for file in BERT_FILES)
    if config and weights:
        from rulewsd.learning.teachers.bert import Bert

        return Bert(config, weights)
    if onnx:
        remedy = f"export it for feature extraction, with the output `{TOKEN_VECTORS[0]}`"
        raise error(f"`{onnx}` of the encoder `{name}` gives no vector for each token", remedy)
    remedy = f"it needs `{ONNX_FILES[0]}`, or else `{BERT_FILES[0]}` and `{BERT_FILES[1]}`"
    raise error(f"cannot get the weights of the encoder `{name}`", remedy)


def _onnx(name: str, file: str) -> Network | None:
    import onnxruntime

    path = _fetch(name, file)
    for ending in ONNX_DATA_ENDINGS:
        _fetch(name, file + ending)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # words are shared out among processes already
    options.log_severity_level = 4  # what fails is raised, and need not be printed as well
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as cause:  # its errors share no other base
        raise error(f"cannot load the encoder: {cause}", file=path) from None
    asked = {one.name for one in session.get_inputs()}
    outputs = [one.name for one in session.get_outputs() if one.name in TOKEN_VECTORS]
    if not outputs or not asked <= {"input_ids", "attention_mask", "token_type_ids"}:
        return None

    def run(ids: Indices) -> Floats:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = session.run(outputs[:1], {name: inputs[name] for name in asked})[0]
        return states

    return run
