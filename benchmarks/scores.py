"""BERTScore against the `bert-score` package, and RUSSE's default table against another checkout's.

Usage: python -m benchmarks.scores CHECKOUT, where CHECKOUT has commit d0f4c99. It needs `pip install bert-score`, and
STYLEVIS_MIRROR must hold `turkcorpus`, `russe` and its ratings.
"""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd

import stylevis
from benchmarks.measuring import STYLEVIS, Verdicts, measure, scratch
from stylevis.evaluation.rows import Rows
from stylevis.runtime import pretrained

MODEL, LAYER = "distilbert/distilbert-base-uncased", 5
# The package loads its model once. It scores a system in each call, or with "together" all of them in one.
# It means to score a blank output 0, but fails on one under transformers 5.
RIVAL = """
import json, sys, bert_score
model, layer, file, how = sys.argv[1:]
references, systems = json.load(open(file))
scorer = bert_score.BERTScorer(model_type=model, num_layers=int(layer))
texts = [[output.strip() or "." for output in outputs] for outputs in systems]
if how == "together":
    f1 = scorer.score(sum(texts, []), references * len(texts))[2].reshape(len(texts), -1)
else:
    f1 = [scorer.score(outputs, references)[2] for outputs in texts]
print([(each.numpy() * [bool(text.strip()) for text in outputs]).mean().item() for each, outputs in zip(f1, systems)])
"""


def bertscore(mirror: Path, folder: Path, verdicts: Verdicts) -> None:
    stylevis.fetch("turkcorpus")
    shutil.unpack_archive(mirror / "turkcorpus.tar.xz", folder, filter="data")
    outputs = folder / "easse/resources/data/system_outputs/turkcorpus/test"
    systems = [file.read_text("utf-8").splitlines() for file in sorted(outputs.iterdir())]
    (folder / "texts.json").write_text(json.dumps([Rows(stylevis.load("turkcorpus")).references, systems]))
    rival = (sys.executable, "-c", RIVAL, pretrained.locate(MODEL), LAYER, folder / "texts.json")
    options = ("--metrics", "bertscore", "--bertscore-model", MODEL, "--as-is", "--json")
    ours = measure(*STYLEVIS, "evaluate", "turkcorpus", "--outputs", outputs, *options)
    each, together = measure(*rival, "each"), measure(*rival, "together")
    figures = [system["scores"]["bertscore"]["value"] for system in json.loads(ours.output)["systems"]]
    gaps = [abs(one - other) for one, other in zip(figures, json.loads(each.output), strict=True)]
    verdicts.figure(f"BERTScore of {len(systems)} systems and copying", ours.seconds, "s")
    verdicts.target("Largest difference from the package, in thousandths", 1000 * max(gaps), "", most=1)
    verdicts.target(
        "Speed against the package, a call for each system", each.seconds / ours.seconds, "x", least=1.5
    )
    verdicts.figure(
        "Speed against the package, all systems in one call", together.seconds / ours.seconds, "x"
    )


def default_table(mirror: Path, folder: Path, other: Path, verdicts: Verdicts) -> None:
    shutil.unpack_archive(mirror / "russe.tar.xz", folder, filter="data")
    rated = pd.read_csv(mirror / "ratings-russe.csv.xz", keep_default_na=False)
    (folder / "systems").mkdir()
    for name, rows in rated.groupby("system"):
        rows[["source", "output"]].to_csv(folder / "systems" / f"{name}.csv", index=False)
    columns = {"toxic_comment": "source", "neutral_comment1": "reference"}
    splits = {
        split: pd.read_csv(folder / f"data/input/{split}.tsv", sep="\t").rename(columns=columns)
        for split in ("train", "dev")
    }
    splits["test"] = rated.drop_duplicates("source")
    pairs = pd.concat(rows[["source", "reference"]].assign(split=split) for split, rows in splits.items())
    pairs.set_axis(["toxic", "neutral", "split"], axis="columns").to_csv(folder / "russe.csv", index=False)
    costs = []
    for checkout in (Path(__file__).parent.parent, other):
        with scratch(), contextlib.chdir(checkout):
            measure(*STYLEVIS, "add", "russe", folder / "russe.csv", "--language", "ru")
            costs.append(measure(*STYLEVIS, "evaluate", "russe", "--outputs", folder / "systems"))
            print(costs[-1].output.partition("\n")[0])
    ours, theirs = costs
    verdicts.figure("The default table of RUSSE's five systems", ours.seconds, "s")
    verdicts.target("Its time against the other checkout's", ours.seconds / theirs.seconds, "x", most=2)
    verdicts.target("Its peak memory", ours.gigabytes, "GB", most=3)


def main() -> int:
    mirror, verdicts = Path(os.environ["STYLEVIS_MIRROR"]), Verdicts()
    with scratch() as folder:
        bertscore(mirror, folder, verdicts)
        default_table(mirror, folder, Path(sys.argv[1]), verdicts)
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
