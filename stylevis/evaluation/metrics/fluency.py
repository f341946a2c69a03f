"""How well an output reads, beside the texts that people wrote for its row.

English has GPT-2. Another language has the order of the words, and a character model where there is text to learn one.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from stylevis import files
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.evaluation import judging
from stylevis.evaluation.metric import MeanMetric, changed
from stylevis.evaluation.metrics.perplexity import surprisals
from stylevis.evaluation.rows import Rows
from stylevis.evaluation.systems import System
from stylevis.language.character_model import CharacterModel
from stylevis.language.surface import as_typed
from stylevis.language.tokens import words
from stylevis.runtime import pretrained, results

# With less text, a character model finds any new word unlikely, and would punish every paraphrase.
FEWEST_CHARACTERS, MOST_CHARACTERS = 200_000, 3_000_000
ORDERLY = 0.75  # the share of word pairs in order from which an output loses nothing


class Fluency(MeanMetric):
    name = "fluency"
    title = "fluency"
    summary = (
        "Fluency is the source's perplexity over the output's, at most 1: under GPT-2 in English, and elsewhere "
        "under a character model, with a penalty for scrambled words."
    )
    rank = 22

    def values(self, rows: Rows, system: System) -> np.ndarray:
        fluency, blank = np.ones(len(rows.inputs)), system.blank
        fluency[blank] = 0
        asked = [at for at in changed(rows, system) if not blank[at]]
        outputs = [system.outputs[at] for at in asked]
        if asked and rows.language == "en":
            key = results.key(rows.fingerprint, "losses", pretrained.GPT2, rows.digest)
            before = results.cached_array(key, lambda: _gpt2_losses(rows.inputs)[:, None])[:, 0]
            fluency[asked] = np.exp(before[asked] - _gpt2_losses(outputs)).clip(max=1)
        elif asked:
            references = rows.references or [[] for _ in rows.inputs]
            order = [word_order(system.outputs[at], [rows.inputs[at], *references[at]]) for at in asked]
            fluency[asked] = np.minimum(np.array(order) / ORDERLY, 1)
            if _corpus(rows):
                losses, allowed = _character_losses(rows)
                fluency[asked] *= np.exp(allowed[asked] - losses(outputs)).clip(max=1)
        return fluency

    def signature(self, rows: Rows) -> str:
        if rows.language == "en":
            return f"fluency:{pretrained.signature(pretrained.GPT2)}"
        corpus = _corpus(rows)
        return f"fluency:order+characters-{files.digest(repr(corpus), 8)}" if corpus else "fluency:order"


def word_order(output: str, written: Sequence[str]) -> float:
    """Return the share of the output's neighbouring words that are also neighbours in a text that a person wrote.

    Only the words that both have count, so a new or a dropped word costs nothing.
    """
    output_words, pairs, shared = words(output), set[tuple[str, str]](), set[str]()
    in_output = set(output_words)
    for text in written:
        common = [word for word in words(text) if word in in_output]
        pairs.update(pairwise(["", *common, ""]))
        shared.update(common)
    common = [word for word in output_words if word in shared]
    return float(np.mean([pair in pairs for pair in pairwise(["", *common, ""])]))


def _gpt2_losses(texts: list[str]) -> np.ndarray:
    """Return each text's mean loss. Tokenised or lower-cased text would surprise GPT-2 for no fault of its wording."""
    nats, tokens = surprisals(list(map(as_typed, texts))).T
    return np.asarray(nats / tokens)


@lru_cache(maxsize=16)
def _corpus(rows: Rows) -> list[str]:
    """Return the texts that people wrote: the scored split's, and a sample of the dataset's and its judge's others."""
    datasets = [rows.dataset]
    if (lender := judging.lender_name(rows.judge)) and library.info(lender).language == rows.language:
        datasets.append(library.load(lender))
    scored = set(rows.in_split[rows.dataset.all_text_columns].stack().dropna())
    read = scored if rows.uses_references else set(rows.in_split[rows.input_column])
    others = {
        text for each in datasets for text in each.rows[each.all_text_columns].stack().dropna()
    } - scored
    characters = sum(map(len, others))
    if characters + sum(map(len, read)) < FEWEST_CHARACTERS:
        return []
    ordered = sorted(others)
    sample = Dataset.sample_positions(len(ordered), len(ordered) * MOST_CHARACTERS // max(characters, 1))
    return [*sorted(read), *(ordered[at] for at in sample)]


@lru_cache(maxsize=16)
def _character_losses(rows: Rows) -> tuple[Callable[[Sequence[str]], np.ndarray], np.ndarray]:
    """Return the model's loss function, and for each row the highest loss among its source and references."""
    model = CharacterModel(_corpus(rows))
    allowed, (owners, references) = model.losses(rows.inputs), rows.rewrites
    if references:
        np.maximum.at(allowed, owners, model.losses(references))
    return model.losses, allowed
