"""PGST's comparisons as tables, for the terminal and for the Experiments page."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from stylevis.models.base import TitledTable
from stylevis.models.pgst.comparisons import Approaches, Classified


def approaches(model: str, found: Approaches) -> TitledTable:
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
    return TitledTable("approaches", heading, pd.DataFrame(rows), note, rows)


def classifiers(dataset: str, found: Sequence[Classified]) -> TitledTable:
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
    return TitledTable(
        "classifiers",
        f"Classifiers on {dataset} (as in the PGST paper's Table 3)",
        pd.DataFrame(rows),
        " ".join(["By balanced accuracy.", *precisions]),
        list(map(asdict, found)),
    )
