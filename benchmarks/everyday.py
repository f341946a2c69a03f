"""Each GPT-2 starter on its frozen everyday sentences.

Usage: python -m benchmarks.everyday [--dev] [MODEL...]

A MODEL is a starter's name, or the folder of a model that is named after one. Tune with --dev alone.
"""

import sys
from pathlib import Path

from benchmarks.measuring import Verdicts
from recipes import everyday
from recipes.starters import RECIPES
from stylevis import models
from stylevis.models.requests import Request


def main() -> int:
    verdicts, split = Verdicts(), "dev" if "--dev" in sys.argv else "test"
    for name in [each for each in sys.argv[1:] if each != "--dev"] or RECIPES:
        model = models.read(Path(name)) if Path(name).is_dir() else models.get(name)
        sentences = everyday.sentences(model.card.name, split)
        [settings] = models.settings_for([model], {})
        rewrites = model.rewrite([Request(each.text) for each in sentences], settings)
        passed = lost_in_silence = 0
        for sentence, rewrite in zip(sentences, rewrites, strict=True):
            faults = sentence.faults(rewrite.output)
            passed += not faults
            lost_in_silence += bool(sentence.lost_details(rewrite.output)) and not rewrite.warnings
            if faults:
                print(f"  {sentence.text}\n  → {rewrite.output}  [{'; '.join(faults)}]", *rewrite.warnings)
        title = f"{model.card.name}, {len(sentences)} {split} sentences"
        verdicts.target(f"{title}: passed", 100 * passed / len(sentences), "%", least=90)
        verdicts.target(f"{title}: a name, number or emoji lost in silence", lost_in_silence, "", most=0)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
