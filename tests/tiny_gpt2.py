"""An untrained causal model small enough to train in a test, and a mapping for it to learn."""

import random

import pandas as pd

WORDS = {
    "red": "rouge",
    "blue": "bleu",
    "green": "vert",
    "cat": "chat",
    "dog": "chien",
    "fox": "renard",
    "runs": "court",
    "sits": "reste",
    "eats": "mange",
}


def toy_pairs(count, seed=0):
    generator, words = random.Random(seed), list(WORDS)
    sources = [[generator.choice(words) for _ in range(4)] for _ in range(count)]
    return pd.DataFrame(
        {"english": map(" ".join, sources), "french": (" ".join(map(WORDS.get, each)) for each in sources)}
    )


def save(folder, architecture="gpt2", positions=64):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {
        word: number for number, word in enumerate(["<end>", "<unk>", "\n", *WORDS, *WORDS.values()])
    }
    words = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(" ")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", unk_token="<unk>"
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 4,
        "intermediate_size": 128,
        "max_position_embeddings": positions,
    }
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(vocabulary),
        bos_token_id=0,
        eos_token_id=0,
        initializer_range=0.1,
        **sizes,
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
