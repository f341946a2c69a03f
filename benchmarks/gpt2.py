"""GPT-2: training against plain fine-tuning, one sentence against `generate` and CTranslate2, and memory.

Usage: python -m benchmarks.gpt2 [training] [decoding] [memory]. It needs `pip install ctranslate2`.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from stylevis import models
from stylevis.datasets import library
from stylevis.language import entailment
from stylevis.models import guard
from stylevis.models.gpt2 import data
from stylevis.models.gpt2.data import Task
from stylevis.models.gpt2.engine import Engine
from stylevis.models.gpt2.trainer import BATCH_TOKENS, Trainer
from stylevis.models.passages import Sentence
from stylevis.runtime import pretrained

PLAIN_BATCH, PLAIN_STEPS, TUNED_STEPS, SENTENCES = 8, 6, 24, 20
SERVE_ALL = """
from stylevis import models
from stylevis.datasets import library
from stylevis.models.gpt2.card import surface_features
from stylevis.models.requests import Request
verses = library.load("bible").select("test")["source"][:8]
starters = [model for model in models.every().values() if model.kind == "gpt2"]
settings = {"method": "greedy", "alternatives": 1, "guard": True}
for model, ticket in [(model, model.submit(Request(verse), settings)) for model in starters for verse in verses]:
    rewrite = ticket.answer(None).checked()
    surface_features([rewrite.text, rewrite.output], "en")
"""


def seconds(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def training(verdicts: Verdicts, base: Path) -> None:
    """Plain is every weight, in float32, with AdamW, on shuffled batches of 8 padded to their longest."""
    measure(*STYLEVIS, "fetch", "shakespeare")
    examples = data.examples(
        AutoTokenizer.from_pretrained(base), Task(library.load("shakespeare"), pairs=2000).train()
    )
    model = AutoModelForCausalLM.from_pretrained(base).train()
    optimizer = torch.optim.AdamW(model.parameters(), 5e-5)

    def plain_step(batch: list[data.Example]) -> None:
        width = max(len(example.tokens) for example in batch)
        tokens = torch.tensor([e.tokens + [0] * (width - len(e.tokens)) for e in batch])
        mask = torch.tensor([[at < len(e.tokens) for at in range(width)] for e in batch])
        scored = torch.tensor([[at >= e.prompt for at in range(width)] for e in batch]) & mask
        model(tokens, attention_mask=mask, labels=tokens.masked_fill(~scored, -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    times = [
        seconds(plain_step, examples[n * PLAIN_BATCH : (n + 1) * PLAIN_BATCH])[0]
        for n in range(PLAIN_STEPS + 1)
    ]
    plain = PLAIN_BATCH * PLAIN_STEPS / sum(times[1:])
    trainer = Trainer(
        pretrained.load(str(base), "AutoModelForCausalLM", attn_implementation="eager")[1], "cpu", False, 0
    )
    batches = data.batches(examples, BATCH_TOKENS, 1, 0)[: TUNED_STEPS + 1]
    times = [seconds(trainer.step, batch, step, len(batches))[0] for step, batch in enumerate(batches)]
    tuned = sum(map(len, batches[1:])) / sum(times[1:])
    verdicts.figure("Plain full fine-tuning on shakespeare", plain, "pairs/s")
    verdicts.figure(f"StyleVis, in {'bfloat16' if trainer.half else 'float32'}", tuned, "pairs/s")
    verdicts.target("Training speed against plain", tuned / plain, "x", least=4.5)


def decoding(verdicts: Verdicts, base: Path, folder: Path) -> None:
    """The rivals get the adapter merged into the weights, which is their fastest."""
    import ctranslate2

    starter, tokenizer = models.get("archaic-to-modern").folder, AutoTokenizer.from_pretrained(base)
    merged = (
        PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(base), starter)
        .merge_and_unload()
        .eval()
    )
    merged.save_pretrained(folder / "merged")
    tokenizer.save_pretrained(folder / "merged")
    converted = ctranslate2.converters.TransformersConverter(str(folder / "merged")).convert(
        str(folder / "ct2")
    )
    generator = ctranslate2.Generator(
        converted, compute_type="float32", intra_threads=torch.get_num_threads()
    )
    engine = Engine(pretrained.GPT2)
    unpacked_engine = Engine(pretrained.GPT2, pack=False)

    def prompt(verse: str) -> list[int]:
        return data.prompt(tokenizer, data.encode(tokenizer, verse))

    def plain(verse: str) -> str:
        ids = torch.tensor([prompt(verse)])
        written = merged.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=200, do_sample=False
        )
        return str(
            tokenizer.decode(written[0, ids.shape[1] : -1], clean_up_tokenization_spaces=False)
        ).strip()

    def translate2(verse: str) -> str:
        tokens = [tokenizer.convert_ids_to_tokens(prompt(verse))]
        written = generator.generate_batch(tokens, max_length=300, include_prompt_in_result=False)[
            0
        ].sequences_ids[0]
        return str(tokenizer.decode(written, clean_up_tokenization_spaces=False)).strip()

    def ours(verse: str, engine: Engine = engine, drafts_by_rules: bool = True, guarded: bool = False) -> str:
        stored = guard.load(starter)
        by_rules = stored.by_rules(verse) if drafts_by_rules else ""
        request = Sentence(starter, verse, guard=stored if guarded else None, by_rules=by_rules)
        engine.run([request])
        return request.outputs[0]

    ways: dict[str, Callable[[str], str]] = {
        "Plain generate": plain,
        "CTranslate2, float32": translate2,
        "StyleVis": ours,
        "StyleVis, weights not packed": partial(ours, engine=unpacked_engine),
        "StyleVis, drafting from the source alone": partial(ours, drafts_by_rules=False),
        "StyleVis, with the guard": partial(ours, guarded=True),
    }
    entailment.probabilities(["Load."], ["Load."])
    verses = Task(library.load("bible")).test(SENTENCES + 1).inputs
    # Taking turns at each verse shares out any drift in the machine's speed. The first verse only warms up.
    runs = [[seconds(way, verse) for way in ways.values()] for verse in verses][1:]
    means = [sum(run[way][0] for run in runs) / SENTENCES for way in range(len(ways))]
    for name, mean in zip(ways, means, strict=True):
        verdicts.figure(f"{name}: a bible verse, mean of {SENTENCES}", mean, "s")
    verdicts.target("Speed against generate", means[0] / means[2], "x", least=2.5)
    verdicts.target("Speed with the guard against CTranslate2", means[1] / means[5], "x", least=3)
    verdicts.target("Speed against drafting from the source alone", means[4] / means[2], "x", least=1.3)
    if engine.packed:
        verdicts.figure("Speed of packed weights against not packed", means[3] / means[2], "x")
    verdicts.target(
        "Verses with the same output as generate",
        sum(r[0][1] == r[2][1] == r[4][1] for r in runs),
        "",
        least=SENTENCES,
    )


def main() -> int:
    parts, verdicts = sys.argv[1:] or ["training", "decoding", "memory"], Verdicts()
    base = pretrained.locate(pretrained.GPT2)
    with scratch() as folder:
        if "training" in parts:
            training(verdicts, base)
        if "decoding" in parts:
            decoding(verdicts, base, folder)
        if "memory" in parts:
            peak = measure(sys.executable, "-c", SERVE_ALL).gigabytes
            verdicts.target(
                "Peak memory serving every starter, eight verses each at once", peak, "GB", most=2
            )
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
