import numpy as np
import pandas as pd
import pytest

from tests import samples


@pytest.mark.parametrize("table", [samples.pairs(1), samples.pairs(5), pd.concat([samples.pairs(2)] * 300)])
def test_few_rows_or_many_duplicates(run, no_tagger, table):
    samples.saved(table)
    points = pd.DataFrame(run("map", "sample", "--json").json["points"])
    assert len(points) == 2 * len(table) and np.isfinite(points[["x", "y"]]).all(axis=None)
    assert points.groupby("text")["x"].nunique().max() == 1


@pytest.mark.parametrize("space", ["features", "embeddings"])
def test_umap_puts_like_texts_together(run, spacy, compiled_umap, space):
    samples.saved(pd.concat([samples.pairs(30)] * 3))
    samples.saved(
        pd.DataFrame(
            {"source": [f"In {1900 + n}, it rained on {n} days." for n in range(30)], "target": "Did it?"}
        ),
        "other",
    )
    result = run("map", "sample", "other", "--space", space, "--json").json
    points = pd.DataFrame(result["points"]).drop_duplicates("text")
    place = points[["x", "y"]].to_numpy()
    nearest = np.linalg.norm(place[:, None] - place, axis=2).argsort(axis=1)[:, 1]
    assert result["method"] == "UMAP"
    assert (points["dataset"].to_numpy()[nearest] == points["dataset"]).mean() > 0.95


def test_every_label_of_a_second_dataset_is_placed(run, no_tagger):
    samples.saved(samples.pairs(1))
    samples.saved(pd.DataFrame({"text": ["a b", "c d", "e f"], "label": ["x", "y", "z"]}), "three")
    points = run("map", "sample", "three", "--json").json["points"]
    assert {(p["text"], p["style"]) for p in points[2:]} == {("a b", "x"), ("c d", "y"), ("e f", "z")}
