"""BERT and RoBERTa in numpy, for the many models that have no ONNX file. PyTorch would cost a gigabyte."""

import json
import re
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from rulewsd.c45.table import Floats, Indices
from rulewsd.errors import error
from rulewsd.files import read_text

FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
REMEDY = "give a model of the BERT or RoBERTa family, or one with an ONNX file"


class Bert:
    """The forward pass of the network."""

    def __init__(self, config: str, weights: str) -> None:
        """The paths of a model's config.json and model.safetensors."""
        try:
            self._config: dict[str, Any] = dict(json.loads(read_text(config)))
        except (ValueError, TypeError) as cause:
            raise error(f"cannot read the encoder's settings: {cause}", REMEDY, file=config) from None
        kind = self._config.get("model_type")
        design = self._config.get("hidden_act"), self._config.get("position_embedding_type", "absolute")
        if kind not in FAMILY or design != ("gelu", "absolute"):
            raise error(f"this encoder, of the type `{kind}`, needs an ONNX file", REMEDY, file=config)
        self._first_position = 0 if kind == "bert" else self._config.get("pad_token_id", 1) + 1
        try:
            self._weights = {
                _plain(k): v.astype(np.float32, copy=False) for k, v in load_file(weights).items()
            }
            self(np.zeros((1, 1), np.intp))
        except (SafetensorError, KeyError, TypeError, ValueError) as cause:
            raise error(f"cannot load the encoder: {cause!r}", REMEDY, file=weights) from None

    def __call__(self, ids: Indices) -> Floats:
        """Texts x pieces, with no padding -> texts x pieces x dimensions."""
        words, positions, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        states = words[ids] + positions[self._first_position + np.arange(ids.shape[1])] + types[0]
        states = self._norm("embeddings", states)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            states = self._added(f"{layer}.attention.output", self._attend(layer, states), states)
            wide = self._linear(f"{layer}.intermediate.dense", states)
            states = self._added(f"{layer}.output", wide * (1 + erf(wide / 2**0.5)) / 2, states)
        return states

    def _attend(self, layer: str, states: Floats) -> Floats:
        by_head = (*states.shape[:2], self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._linear(f"{layer}.attention.self.{name}", states).reshape(by_head).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        attention = softmax(queries @ keys.swapaxes(2, 3) / keys.shape[3] ** 0.5, axis=3)
        mixed: Floats = (attention @ values).swapaxes(1, 2).reshape(states.shape)
        return mixed

    def _added(self, name: str, change: Floats, states: Floats) -> Floats:
        return self._norm(name, states + self._linear(f"{name}.dense", change))

    def _linear(self, name: str, states: Floats) -> Floats:
        flat = states.reshape(-1, states.shape[2])  # one large product is faster than one for each text
        sums: Floats = flat @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return sums.reshape(*states.shape[:2], -1)

    def _norm(self, name: str, states: Floats) -> Floats:
        spread = np.sqrt(states.var(2, keepdims=True) + self._config.get("layer_norm_eps", 1e-12))
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        normal: Floats = (states - states.mean(2, keepdims=True)) / spread * scale + shift
        return normal


def _plain(name: str) -> str:
    """A weight's usual name: with no prefix of a model with a head, and not as the first BERT had it."""
    return re.sub(r"^(bert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias")
