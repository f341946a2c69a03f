"""The two yardsticks for an analysis. Usage: rivals.py spacy|textdescriptives MODEL TEXTS.json PROCESSES"""

import json
import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

METRICS = ("descriptive_stats", "readability", "pos_proportions", "dependency_distance")


def bare_spacy(model: str, texts: list[str]) -> int:
    """The tagger and parser alone, at the batch size that StyleVis found best. Nothing is sent back."""
    import spacy

    pipeline = spacy.load(model, exclude=["ner", "lemmatizer", "senter", "attribute_ruler"])
    return sum(1 for _ in pipeline.pipe(texts, batch_size=32))


def text_descriptives(model: str, texts: list[str], processes: int) -> int:
    """As its documentation runs it: the whole pipeline, a component for each metric, and `extract_df`."""
    import spacy
    import textdescriptives

    pipeline = spacy.load(model)
    for metric in METRICS:
        pipeline.add_pipe(f"textdescriptives/{metric}")
    return len(textdescriptives.extract_df(pipeline.pipe(texts, n_process=processes)))


def main(rival: str, model: str, file: str, processes: int) -> None:
    from concurrent.futures import ProcessPoolExecutor

    texts = json.loads(Path(file).read_bytes())
    if rival == "spacy":
        with ProcessPoolExecutor(processes) as pool:
            done = sum(
                pool.map(bare_spacy, [model] * processes, [texts[n::processes] for n in range(processes)])
            )
    else:
        done = text_descriptives(model, texts, processes)
    if done != len(texts):
        sys.exit(f"{done} of {len(texts)} texts were processed")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
