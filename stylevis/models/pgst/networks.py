"""The paper's sentence and word classifiers (its Figures 2 and 3), BERT, and the loop that trains them.

PyTorch's LSTM has no recurrent dropout. Dropout at the same rate on its last state stands in for it.
Padding never reaches a result, so a text scores the same alone as in a batch.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from stylevis import progress
from stylevis.evaluation.classifier_accuracy import Labelled, Predictor, balanced
from stylevis.language.lexicon import stop_words
from stylevis.language.tokens import is_word, tokenize
from stylevis.models.pgst.card import PgstRecipe
from stylevis.models.pgst.vocabulary import MAX_WORDS, WordIndex
from stylevis.runtime import pretrained
from stylevis.runtime.hardware import best_device, has_bfloat16
from stylevis.version import SEED

EMBEDDING = 100
FILTERS = 32
KERNELS = (4, 6, 8)  # a channel for each
POOL = 2
HIDDEN = 256
CHARACTER_KERNEL = 8
CHARACTER_HIDDEN = 125
DROPOUT = 0.5
STATE_DROPOUT = 0.2
LEARNING_RATE = 0.001
BATCH = 128

_EMBEDDING_STD = 0.05  # at initialisation
_SCORING_BATCH = 512
_MIN_BATCH = 4
_MIN_STEPS = 100  # in an epoch: a small dataset gets smaller batches

PADDING = 0
UNKNOWN = 1
FIRST_ID = 2  # of the words, or of the characters
Ids = Sequence[Sequence[int]]  # no row is empty


class Channel(nn.Module):
    """A convolution, pooling, and an LSTM. With no hidden units, the maximum over time replaces the LSTM."""

    def __init__(self, inputs: int, kernel: int, hidden: int | None, dropout: float) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(inputs, FILTERS, kernel)
        self.dropout = nn.Dropout(dropout)
        self.margins = ((kernel - 1) // 2, kernel // 2)
        self.lstm = nn.LSTM(FILTERS, hidden, batch_first=True) if hidden else None
        self.outputs = hidden or FILTERS

    def forward(self, vectors: torch.Tensor, is_token: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(vectors.transpose(1, 2), self.margins)
        maps = self.convolution(padded).relu()
        maps = self.dropout(maps * is_token[:, None])
        if self.lstm is None:
            return maps.amax(dim=2)
        pooled = nn.functional.max_pool1d(maps, POOL, ceil_mode=True)
        states, _ = self.lstm(pooled.transpose(1, 2))
        last = (is_token.sum(dim=1) - 1) // POOL
        return states[torch.arange(len(states)), last]


class SentenceNetwork(nn.Module):
    """The paper gives each channel an embedding table. With `shared_embedding` they have one between them."""

    def __init__(self, words: int, shared_embedding: bool, lstm: bool = True) -> None:
        super().__init__()
        tables = 1 if shared_embedding else len(KERNELS)
        self.embeddings = nn.ModuleList(
            nn.Embedding(words, EMBEDDING, padding_idx=PADDING) for _ in range(tables)
        )
        for table in self.embeddings:
            table.weight.data.mul_(_EMBEDDING_STD)
        hidden = HIDDEN if lstm else None
        self.channels = nn.ModuleList(Channel(EMBEDDING, kernel, hidden, DROPOUT) for kernel in KERNELS)
        self.dropout = nn.Dropout(STATE_DROPOUT)
        self.output = nn.Linear(sum(channel.outputs for channel in self.channels), 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        inputs = [table(ids) for table in self.embeddings]
        if len(inputs) == 1:
            inputs = inputs * len(self.channels)
        is_token = ids != PADDING
        states = [channel(vectors, is_token) for channel, vectors in zip(self.channels, inputs, strict=True)]
        return self.output(self.dropout(torch.cat(states, dim=1)))[:, 0]


class CharacterNetwork(nn.Module):
    def __init__(self, characters: int) -> None:
        super().__init__()
        self.characters = characters
        self.channel = Channel(characters - 1, CHARACTER_KERNEL, CHARACTER_HIDDEN, dropout=0)
        self.output = nn.Linear(CHARACTER_HIDDEN, 1)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        one_hot = nn.functional.one_hot(ids, self.characters)[..., 1:].float()  # padding has no column
        return self.output(self.channel(one_hot, ids != PADDING))[:, 0]


def _batches(
    ids: Ids, size: int, rng: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
    """Yield batches of similar length, as their positions and padded ids. A generator shuffles them."""
    lengths = np.array([len(row) for row in ids])
    starts = np.arange(0, len(ids), size)
    order = np.argsort(lengths + rng.random(len(ids)) if rng else lengths, kind="stable")
    for start in rng.permutation(starts) if rng else starts:
        chosen = order[start : start + size]
        width = lengths[chosen].max()
        padded = [list(ids[at]) + [PADDING] * (width - lengths[at]) for at in chosen]
        yield chosen, torch.tensor(padded)


def logits(network: nn.Module, ids: Ids, batch: int = _SCORING_BATCH) -> np.ndarray:
    """Return the log-odds of the second label."""
    found = np.empty(len(ids), np.float32)
    network.eval()
    with torch.inference_mode():
        for chosen, padded in _batches(ids, batch):
            found[chosen] = network(padded).float().numpy()
    return found


def probabilities(network: nn.Module, ids: Ids, batch: int = _SCORING_BATCH) -> np.ndarray:
    """Return the probability of the second label."""
    return torch.tensor(logits(network, ids, batch)).sigmoid().numpy()


def fit(
    network: nn.Module,
    ids: Ids,
    sides: np.ndarray,
    *,
    epochs: int,
    stage: str,
    score: Callable[[], float] | None = None,
    batch: int = BATCH,
    rate: float = LEARNING_RATE,
) -> None:
    """Fit with Adam, with the two labels weighted equally. With `score`, the epoch that scores highest is kept."""
    from sklearn.utils.class_weight import compute_sample_weight

    rng = np.random.default_rng(SEED)
    targets = torch.tensor(sides, dtype=torch.float32)
    weights = torch.tensor(compute_sample_weight("balanced", sides), dtype=torch.float32)
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(trainable, rate, fused=True)
    batch = min(batch, max(_MIN_BATCH, len(ids) // _MIN_STEPS))
    best_score = -np.inf
    best_state = None
    done = 0
    for _ in range(epochs):
        network.train()
        for chosen, padded in _batches(ids, batch, rng):
            loss = nn.functional.binary_cross_entropy_with_logits(
                network(padded).float(), targets[chosen], weight=weights[chosen]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            done += len(chosen)
            progress.report(stage, done, epochs * len(ids))
        if score and (epoch_score := score()) >= best_score:
            best_score, best_state = epoch_score, deepcopy(network.state_dict())
    if best_state is not None:
        network.load_state_dict(best_state)
    network.eval()


MAX_TOKENS = 200


class SentenceClassifier:
    """The classifier of the paper's section 3.1. As there, it sees no punctuation and no stop words."""

    def __init__(
        self, vocabulary: WordIndex, ignored: Sequence[str], shared_embedding: bool, lstm: bool = True
    ) -> None:
        self.words = vocabulary.words[:MAX_WORDS]
        self.ignored = frozenset(ignored)
        self.index = {word: at for at, word in enumerate(self.words, FIRST_ID)}
        self.network = SentenceNetwork(FIRST_ID + len(self.words), shared_embedding, lstm)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        rows = []
        for text in texts:
            words = [token for token in tokenize(text) if is_word(token) and token not in self.ignored]
            rows.append([self.index.get(word, UNKNOWN) for word in words[:MAX_TOKENS]] or [UNKNOWN])
        return rows

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Return the probability of the second label."""
        return probabilities(self.network, self.encode(texts))


def train_sentence_classifier(
    rows: Labelled,
    dev: Labelled,
    language: str,
    vocabulary: WordIndex,
    vectors: np.ndarray,
    recipe: PgstRecipe,
    lstm: bool = True,
) -> SentenceClassifier:
    torch.manual_seed(SEED)
    classifier = SentenceClassifier(vocabulary, sorted(stop_words(language)), recipe.shared_embedding, lstm)
    if recipe.shared_embedding:
        start = torch.tensor(vectors[: len(classifier.words), :EMBEDDING])
        table = classifier.network.embeddings[0].weight.data
        table[FIRST_ID:, : start.shape[1]] = start
    architecture = "CNN+LSTM" if lstm else "CNN"
    fit(
        classifier.network,
        classifier.encode(rows.texts),
        rows.sides,
        epochs=recipe.epochs,
        stage=f"Training the {architecture} sentence classifier",
        score=lambda: balanced(dev.sides, classifier.probabilities(dev.texts)).value,
    )
    return classifier


CHARACTER_EPOCHS = 10
BERT_TOKENS = 64
BERT_BATCH = 16
BERT_RATE = 3e-5
MAX_CHARACTERS = 200  # in the alphabet
_LONGEST_WORD = 30  # characters; the rest are cut off
_REPEATS_PER_WORD = 16  # on average


def _word_examples(vocabulary: WordIndex) -> tuple[np.ndarray, np.ndarray]:
    """Return the labelled words and their labels, each repeated by the square root of its count."""
    words = vocabulary.labelled()
    weights = np.sqrt(vocabulary.counts[words].sum(axis=1))
    repeats = np.ceil(weights / weights.mean() * _REPEATS_PER_WORD).astype(int)
    drawn = np.repeat(words, repeats)
    sides = (vocabulary.leans[drawn] > 0).astype(int)
    return drawn, sides


def label_by_characters(vocabulary: WordIndex) -> np.ndarray:
    """Train the word classifier of section 3.4, and return each word's probability of the second label."""
    common = Counter("".join(vocabulary.words)).most_common(MAX_CHARACTERS)
    alphabet = {character: at for at, (character, _) in enumerate(common, FIRST_ID)}
    spellings = [
        [alphabet.get(letter, UNKNOWN) for letter in word[:_LONGEST_WORD]] for word in vocabulary.words
    ]
    drawn, sides = _word_examples(vocabulary)
    torch.manual_seed(SEED)
    network = CharacterNetwork(FIRST_ID + len(alphabet))
    examples = [spellings[at] for at in drawn]
    fit(network, examples, sides, epochs=CHARACTER_EPOCHS, stage="Training the word classifier")
    return probabilities(network, spellings)


def label_by_vectors(vocabulary: WordIndex, vectors: np.ndarray) -> np.ndarray:
    """Do the same with the word-based classifier that the paper compares with, here a logistic regression."""
    from sklearn.linear_model import LogisticRegression

    drawn, sides = _word_examples(vocabulary)
    regression = LogisticRegression(class_weight="balanced").fit(vectors[drawn], sides)
    return regression.predict_proba(vectors)[:, 1]


class _Bert(nn.Module):
    def __init__(self, model: nn.Module, device: str) -> None:
        super().__init__()
        self.model, self.device = model.to(device), device

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        ids = ids.to(self.device)
        with torch.autocast(self.device, torch.bfloat16, enabled=has_bfloat16(self.device)):
            return self.model(ids, attention_mask=ids != PADDING).logits[:, 0].cpu()


def train_bert(rows: Labelled, name: str) -> Predictor:
    """Fine-tune BERT for one epoch, for Table 3. The token embeddings, which are half the weights, are frozen."""
    torch.manual_seed(SEED)
    tokenizer, model = pretrained.load(name, "AutoModelForSequenceClassification", num_labels=1)
    model.get_input_embeddings().requires_grad_(False)
    network = _Bert(model, best_device())

    def encode(texts: Sequence[str]) -> Ids:
        return tokenizer(list(texts), truncation=True, max_length=BERT_TOKENS)["input_ids"]

    ids = encode(rows.texts)
    fit(network, ids, rows.sides, epochs=1, stage="Fine-tuning BERT", batch=BERT_BATCH, rate=BERT_RATE)
    return lambda texts: probabilities(network, encode(texts), BERT_BATCH)
