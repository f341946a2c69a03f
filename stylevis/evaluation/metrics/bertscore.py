"""BERTScore (Zhang et al. 2020), as the `bert-score` package gives it by default. A test holds the two equal."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from stylevis import progress
from stylevis.errors import StyleVisError
from stylevis.evaluation.metric import Metric, Need
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.options import Options, option
from stylevis.runtime import pretrained

_MODELS = {"en": "FacebookAI/roberta-large", "zh": "google-bert/bert-base-chinese"}
# The layers that the package's authors found best on WMT16.
_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "distilroberta-base": 5,
    "bert-base-uncased": 9,
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
    "distilbert-base-multilingual-cased": 5,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
    "deberta-xlarge-mnli": 40,
}
_BATCH_TOKENS, _MOST_TOKENS, _ROWS_AT_ONCE = 1024, 512, 500
_REMEMBERED_BYTES = 2**29


class BertScoreOptions(Options):
    bertscore_model: str | None = option(
        None,
        "BERTScore's model",
        "BERTScore's encoder. By default, the bert-score package's for the language.",
        may_be_path=True,
    )
    bertscore_layer: int | None = option(
        None, "BERTScore's layer", "Its layer. By default, the package's for that model.", ge=1, on_page=False
    )


class BertScore(Metric):
    name = "bertscore"
    title = "BERTScore"
    summary = "BERTScore is the F1, with precision P and recall R, of matching tokens by their embeddings."
    needs = (Need.REFERENCES,)
    options = BertScoreOptions
    is_overall = True
    rank = 34
    column = 2

    def statistics(self, rows: Rows, system: System) -> np.ndarray:
        """Return each row's precision, recall and F1, each by the reference that gives the highest; and a count."""
        assert rows.references
        encoder, found = _encoder(*self._model(rows)), np.ones((len(rows.inputs), 4))
        for start in range(0, len(found), _ROWS_AT_ONCE):
            block = range(start, min(start + _ROWS_AT_ONCE, len(found)))
            vectors = encoder.vectors(
                text for row in block for text in (*rows.references[row], system.outputs[row])
            )
            for row in block:
                output = vectors[system.outputs[row]]
                found[row, :3] = np.max(
                    [_match(output, vectors[each]) for each in rows.references[row]], axis=0
                )
        return found

    def aggregate(self, sums: np.ndarray) -> np.ndarray:
        return np.asarray(sums[:, self.column] / sums[:, -1])

    def signature(self, rows: Rows) -> str:
        name, layer = self._model(rows)
        return f"bertscore:{pretrained.signature(name)}-L{layer}-no-idf"

    def _model(self, rows: Rows) -> tuple[str, int]:
        settings = self.settings(rows)
        name = settings["bertscore_model"] or _MODELS.get(rows.language, pretrained.BERT)
        if layer := settings["bertscore_layer"] or _LAYERS.get(name.rpartition("/")[2]):
            return name, layer
        raise StyleVisError(f"It is not known which layer of {name} suits BERTScore. Give --bertscore-layer.")


class BertScorePrecision(BertScore):
    name = "bertscore_p"
    title = "BERTScore P"
    part_of = "bertscore"
    rank = 35
    column = 0


class BertScoreRecall(BertScorePrecision):
    name = "bertscore_r"
    title = "BERTScore R"
    rank = 36
    column = 1


def _match(output: np.ndarray, reference: np.ndarray) -> tuple[float, float, float]:
    """The first and last tokens are special: they can be matched, but are not scored."""
    if min(len(output), len(reference)) <= 2:
        return 0, 0, 0
    cosines = output @ reference.T
    precision, recall = cosines[1:-1].max(axis=1).mean(), cosines[:, 1:-1].max(axis=0).mean()
    return precision, recall, 2 * precision * recall / (precision + recall)


class _Encoder:
    """It remembers the texts that it has read, so that the references are read once for all the systems."""

    def __init__(self, name: str, layer: int) -> None:
        if layer > (layers := pretrained.config(name).num_hidden_layers):
            raise StyleVisError(f"{name} has {layers} layers. Give --bertscore-layer one of those.")
        self._tokenizer, self._model = pretrained.load(name, "AutoModel", num_hidden_layers=layer)
        self._remembered: dict[str, np.ndarray] = {}
        self._bytes = 0

    def vectors(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        """Return a unit vector for each token of each text."""
        import torch

        distinct = dict.fromkeys(texts)
        found = {text: self._remembered[text] for text in distinct if text in self._remembered}
        most = min(self._tokenizer.model_max_length, _MOST_TOKENS)
        ids = {
            text: self._tokenizer.encode(text.strip(), truncation=True, max_length=most)
            for text in distinct
            if text not in found
        }
        waiting = sorted(ids, key=lambda text: -len(ids[text]))
        while waiting:
            progress.report("Measuring BERTScore", len(ids) - len(waiting), len(ids))
            size = _BATCH_TOKENS // len(ids[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            padded = self._tokenizer.pad({"input_ids": [ids[text] for text in batch]}, return_tensors="pt")
            with torch.inference_mode():
                states = torch.nn.functional.normalize(
                    self._model(**padded).last_hidden_state, dim=-1
                ).numpy()
            read = {text: state[: len(ids[text])] for text, state in zip(batch, states, strict=True)}
            found |= read
            if self._bytes < _REMEMBERED_BYTES:
                self._remembered |= read
                self._bytes += states.nbytes
        return found


_encoder = lru_cache(maxsize=3)(_Encoder)  # a dataset in many languages may need three
