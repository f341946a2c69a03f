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
VOCABULARY = ["<end>", "<unk>", "\n", *WORDS, *WORDS.values()]


def toy_pairs(count, seed=0):
    generator, words = random.Random(seed), list(WORDS)
    sources = [[generator.choice(words) for _ in range(4)] for _ in range(count)]
    return pd.DataFrame(
        {"english": map(" ".join, sources), "french": (" ".join(map(WORDS.get, each)) for each in sources)}
    )


def save_tokenizer(folder, template=None, **special):
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(VOCABULARY)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(" ")
    if template:
        words.post_processor = processors.TemplateProcessing(template, special_tokens=[("<end>", 0)])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", unk_token="<unk>", **special
    ).save_pretrained(folder)


def save_encoder_decoder(folder, architecture="bart"):
    import torch
    import transformers

    save_tokenizer(folder, "$A <end>", pad_token="\n")
    torch.manual_seed(0)
    sizes = {"d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    if architecture == "bart":
        parts = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
        sizes = {f"{side}_{part}": size for side in ("encoder", "decoder") for part, size in parts.items()}
        sizes |= {"max_position_embeddings": 32, "forced_eos_token_id": 0}
    tokens = {"eos_token_id": 0, "pad_token_id": 2, "decoder_start_token_id": 0}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(VOCABULARY), d_model=64, **tokens, **sizes
    )
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return folder


def save(folder, architecture="gpt2", positions=64):
    import torch
    import transformers

    save_tokenizer(folder)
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
        vocab_size=len(VOCABULARY),
        bos_token_id=0,
        eos_token_id=0,
        initializer_range=0.1,
        **sizes,
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
