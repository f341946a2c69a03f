"""PGST's models and comparisons as tables, for the terminal and for the Experiments page."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd

from stylevis.datasets.dataset import Info
from stylevis.models.overview import Table
from stylevis.models.pgst import comparisons
from stylevis.models.pgst.comparisons import Approaches, Classified
from stylevis.published import PGST_FIGURES

if TYPE_CHECKING:
    from stylevis.models.pgst import PgstModel


def cards(models: Sequence["PgstModel"]) -> Table:
    rows = []
    for model in models:
        card, unseen = model.card, model.card.classifier.unseen_groups
        rows.append(
            {
                "model": f"{card.name} (starter)" if model.is_starter else card.name,
                "dataset": card.dataset,
                "rows": card.rows,
                "accuracy": f"{card.classifier.usual:.1%}",
                "on unseen authors": f"{unseen:.1%}" if unseen else None,
                "by whole author": f"{whole:.0%}" if (whole := card.classifier.whole_groups) else None,
            }
        )
    note = (
        "The starters learnt a few dozen authors, and are at chance on others. For a difference that carries over, "
        "fetch switchboard-gender on the Datasets page and train on it here; its licence forbids shipping that model."
    )
    return Table("pgst-models", frame=pd.DataFrame(rows), note=note, formats={"rows": "localized"})


def approaches(model: str, found: Approaches) -> Table:
    rows = [
        {
            "approach": name,
            "scored by": classifier,
            **counts.accuracies,
            "stays right": counts.right_right,
            "fooled (f)": counts.right_wrong,
            "helped (h)": counts.wrong_right,
            "stays wrong": counts.wrong_wrong,
            "trade-off": counts.trade_off.value,
            "95%": f"{counts.trade_off.low:.1f} to {counts.trade_off.high:.1f}",
            "t": counts.t,
            "p": None if counts.p is None else f"{counts.p:.1e}",
        }
        for classifier, by_approach in (("CNN+LSTM", found.own), ("judge", found.judge))
        for name, counts in by_approach.items()
    ]
    note = (
        f"On {found.rows}. D_a is the classifier's accuracy before the transfer and T_a after it; T_r is on the "
        "texts that it had right, and T_w on those that it had wrong. The trade-off is (f − h) / n × 100. The "
        "paired t-test compares its probabilities before and after."
    )
    heading = f"The four approaches of {model} (as in the PGST paper's Tables 4 to 7)"
    return Table(
        "approaches", heading, pd.DataFrame(rows), note, {"trade-off": "%.1f", "t": "%.1f"}, records=rows
    )


def classifiers(dataset: str, found: Sequence[Classified]) -> Table:
    rows = []
    for each in found:
        row: dict[str, object] = {"classifier": each.classifier, "training rows": each.rows}
        if unseen := each.accuracies.unseen_groups:
            row |= {"seen authors": f"{each.accuracies.usual:.1%}", "unseen authors": f"{unseen:.1%}"}
            if whole := each.accuracies.whole_groups:
                row["by whole author"] = f"{whole:.0%}"
        else:
            row["held-out rows"] = f"{each.accuracies.usual:.1%}"
        rows.append(row)
    precisions = [f"{each.classifier} ran in {each.precision}." for each in found if each.precision]
    return Table(
        "classifiers",
        f"Classifiers on {dataset} (as in the PGST paper's Table 3)",
        pd.DataFrame(rows),
        " ".join(["By balanced accuracy.", *precisions]),
        {"training rows": "localized"},
        records=list(map(asdict, found)),
    )


def stored(model: "PgstModel", info: Info) -> list[Table]:
    classified, compared = comparisons.stored(model, info)
    found = []
    if classified:
        found.append(classifiers(info.name, classified))
    if compared:
        found.append(approaches(model.card.name, compared))
    if not (classified and compared):
        note = (
            f"For the PGST paper's Tables 3 to 7, evaluate {model.card.name} under Scores with the approaches "
            "and other classifiers."
        )
        found.append(Table("how", note=note))
    return found


def published() -> Table:
    return Table(
        "published-pgst",
        "Published: the PGST paper's figures",
        pd.DataFrame(PGST_FIGURES, columns=["figure", "Persian", "English"]),
        "Its corpora are formal Persian prose and Yelp reviews, and it scores transfers by its own classifier.",
    )
