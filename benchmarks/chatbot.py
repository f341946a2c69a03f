"""How many of a chat model's refusals `chatbot_reply` finds, and how many of people's rows it flags.

The refusals in PseudoParaDetox are model-labelled. The patterns were written from its even rows, so the odd ones
are held out. Set STYLEVIS_MIRROR to the folder of corpora, which must hold `pseudoparadetox.csv.xz`.
"""

import sys

import pandas as pd

import stylevis
from benchmarks.measuring import scratch
from stylevis import paths
from stylevis.analysis.audit import CHECKS
from stylevis.analysis.audit.check import Audited
from stylevis.datasets import fetch, library
from stylevis.datasets.catalogue import CATALOGUE
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError

LEAST_RECALL, MOST_FLAGGED = 0.9, 0.001
# The positions, from 0, of the rows whose `generated_neutral_sentence` is a refusal.
REFUSALS = {2642, 3592, 4918, 6696, 11956, 15238, 15900, 18246, 18518}
REFUSALS |= {45, 239, 2217, 2599, 3709, 4299, 4725, 10981, 11271, 13427, 18077}


def flagged(dataset: Dataset) -> set[int]:
    findings = CHECKS["chatbot_reply"].find(Audited(dataset)).findings
    return {position for finding in findings for position in finding.positions}


def main() -> int:
    mirror = paths.mirror()
    if mirror is None:
        sys.exit("Set STYLEVIS_MIRROR to the folder of corpora.")
    table = pd.read_csv(mirror / "pseudoparadetox.csv.xz", dtype="str", keep_default_na=False)
    generated = stylevis.load(table, source="en_toxic_comment", target="generated_neutral_sentence")
    found = {int(generated.rows["line"][position]) - 1 for position in flagged(generated)}
    held_out = {position for position in REFUSALS if position % 2}
    print(f"refusals found: {len(found & REFUSALS)} of {len(REFUSALS)}")
    print(f"of those held out: {len(found & held_out)} of {len(held_out)}")
    print(f"other generated rows flagged: {len(found - REFUSALS)} of {len(generated) - len(REFUSALS):,}")
    is_met = len(found & REFUSALS) >= LEAST_RECALL * len(REFUSALS)
    for name in dict.fromkeys(["bible", *CATALOGUE]):
        try:
            if not library.exists(name):
                fetch.fetch(name, mirror)
        except StyleVisError:
            print(f"{name}: not in the mirror")
            continue
        dataset = library.load(name)
        count = len(flagged(dataset))
        print(f"{name}: {count} of {len(dataset):,} rows flagged", flush=True)
        is_met &= count < MOST_FLAGGED * len(dataset)
    return 0 if is_met else 1


if __name__ == "__main__":
    with scratch():
        sys.exit(main())
