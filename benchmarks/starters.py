"""The English starters, with their guard, on people's sentences.

Usage: python -m benchmarks.starters [--dev] [--unread] [STARTER...]

Style is scored by an n-gram judge, and meaning by an entailment model that StyleVis does not use. `starters.tsv` has a
second opinion, from a language model that read each output. It is keyed by a hash, so it holds no text of a corpus.
With --unread, the outputs that it lacks are printed. Tune with --dev alone.
"""

import argparse
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from benchmarks.measuring import Verdicts
from benchmarks.real_sentences import Trial, trial
from recipes.starters import RECIPES
from stylevis import files, models
from stylevis.evaluation.judges.ngram import NgramJudge
from stylevis.language import classifiers
from stylevis.language.tokens import tokenize, words
from stylevis.models.requests import Request
from stylevis.runtime import hardware, results

JUDGE = "facebook/bart-large-mnli"
READ = Path(__file__).with_suffix(".tsv")
REFERENCES_JUDGED = 50
DETOXIFIER = "toxic-to-neutral"
_SWEARING = re.compile(
    r"(?i)f[u*]ck|sh[i*]t|bitch|cunt|tard(?:ed|s)?\b|nigg|\bfag|whore|slut|bastard|douche|\bpiss"
    r"|(?:\b|dumb|jack)ass(?:es|hole\w*|hat)?\b|\b(?:dick(?:s|head\w*)?|cocks?|puss(?:y|ies)|twats?|pricks?"
    r"|wank\w*|(?:god ?)?damn\w*|crap\w*|wtf|stfu|gtfo|trann(?:y|ies))\b"
)


def changes_meaning(sources: list[str], outputs: list[str], both_ways: bool) -> np.ndarray:
    """Say for each pair whether the judge finds anything likelier than entailment."""
    columns = [sources + outputs, outputs + sources] if both_ways else [sources, outputs]
    with torch.autocast("cpu", enabled=hardware.has_bfloat16("cpu")):
        found = results.cached_array(
            results.key("benchmark", JUDGE, columns),
            lambda: classifiers.probabilities(*classifiers.load(JUDGE), columns, "Judging"),
        )
    fails = found.argmax(axis=1) != classifiers.labels(JUDGE).index("entailment")
    return np.asarray(fails.reshape(-1, len(sources)).any(axis=0))


def outcomes(name: str, tried: Trial) -> pd.DataFrame:
    """Return a row for each sentence, with its output and what the judges and the reader make of that."""
    model, rows = models.get(name), tried.rows.reset_index(drop=True)
    rewrites = model.rewrite(list(map(Request, rows["source"])), model.options.settings({}))
    rows["output"] = [rewrite.output for rewrite in rewrites]
    rows["has_message"] = [bool(rewrite.warnings) for rewrite in rewrites]
    rows["key"] = [files.digest(f"{rewrite.text}\n{rewrite.output}", 10) for rewrite in rewrites]
    rows["is_changed"] = rows["source"].map(tokenize) != rows["output"].map(tokenize)
    rows["is_changed"] &= ~rows["has_message"] | (rows["source"].map(words) != rows["output"].map(words))
    if name in RECIPES:
        judge = NgramJudge(tried.judged_by, "train")
        for column in ("source", "output"):
            rows[f"{column}_is_styled"] = judge.probabilities(list(rows[column]))[:, tried.source_side] < 0.5
        rows["needs_change"] = ~rows["source_is_styled"]
        if "target" in rows:
            rows["needs_change"] &= rows["source"].map(tokenize) != rows["target"].map(tokenize)
    changed = rows[rows["is_changed"]]
    rows["changes_meaning"] = False
    rows.loc[changed.index, "changes_meaning"] = changes_meaning(
        list(changed["source"]), list(changed["output"]), name != DETOXIFIER
    )
    read = pd.read_csv(READ, sep="\t", comment="#", dtype={"key": str}).set_index("key")
    return rows.join(read.add_prefix("read_"), on="key")


def report(name: str, rows: pd.DataFrame, verdicts: Verdicts) -> None:
    print(f"\n{name}, {len(rows)} sentences")
    verdicts.figure("Unchanged", (~rows["is_changed"]).sum(), "")
    verdicts.figure("With a message", rows["has_message"].sum(), "")
    if name in RECIPES:
        for column in ("source", "output"):
            verdicts.figure(
                f"In the target style, by the judge: the {column}s", rows[f"{column}_is_styled"].sum(), ""
            )
    opinions = {"the judges": "", "reading": "read_"}
    if unread := rows["read_changes_meaning"].isna().sum():
        print(f"{unread} outputs have not been read, so only the judges' figures follow.")
        del opinions["reading"]
    for by, prefix in opinions.items():
        is_wrong = rows[f"{prefix}changes_meaning"].astype(bool)
        verdicts.figure(
            f"By {by}: meaning changed, with a message", (is_wrong & rows["has_message"]).sum(), ""
        )
        silent = f"By {by}: meaning changed, with none", 100 * (is_wrong & ~rows["has_message"]).mean(), "%"
        if name not in RECIPES:
            verdicts.figure(*silent)
            continue
        verdicts.target(*silent, most=2)
        needs_change = rows[f"{prefix}needs_change"].astype(bool)
        got_one = 100 * rows["is_changed"][needs_change].mean()
        verdicts.target(f"By {by}: changed, of {needs_change.sum()} that need it", got_one, "%", least=90)
    if "target" in rows:
        people = rows[rows["source"] != rows["target"]].head(REFERENCES_JUDGED)
        flagged = changes_meaning(list(people["source"]), list(people["target"]), name != DETOXIFIER)
        verdicts.figure(
            f"People's rewrites that the judge says change it, of {len(people)}", 100 * flagged.mean(), "%"
        )
    if name == DETOXIFIER:
        outputs = rows["output"][rows["source"].str.contains(_SWEARING)]
        kept = 100 * outputs.str.contains(_SWEARING).mean()
        verdicts.target(f"Keep a swear word or slur, of {len(outputs)} with one", kept, "%", most=3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("starters", nargs="*", default=[*RECIPES, "gender-en"])
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--unread", action="store_true")
    asked, verdicts = parser.parse_args(), Verdicts()
    for name in asked.starters:
        rows = outcomes(name, trial(name, "dev" if asked.dev else "test"))
        report(name, rows, verdicts)
        for row in rows[rows["read_changes_meaning"].isna()].itertuples() if asked.unread else ():
            print(row.key, row.source, row.output, sep="\t")
    return int(bool(verdicts.missed))


if __name__ == "__main__":
    sys.exit(main())
