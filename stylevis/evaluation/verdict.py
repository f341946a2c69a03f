"""A scoreboard in words: its one sentence, and a caption that stands alone."""

from stylevis.errors import listed
from stylevis.evaluation import bootstrap
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.scoreboard import SIGNIFICANT, Column, Scoreboard


def sentence(board: Scoreboard) -> str:
    """Which system is best, by which score, and whether it beats the runner-up and the baselines."""
    opening, column = f"On {board.rows} of {board.rows.dataset.name}", board.headline
    if column is None:
        return f"{opening}, none of these scores says which system is better."
    best, *others = column.ranking
    figure = column.metric.format(column.scores[best].value)
    by = "the joint score" if column.metric.name == "joint" else column.metric.title
    if judge := board.judge_of(column.metric):
        figure += f", by a {'weak ' if judge.is_weak else ''}judge that is {judge.accuracy:.0%} right"
    claims = []
    if others:
        claims.append(
            _against(column, best, others[0], f"the runner-up, {others[0]}", column.scores[others[0]].p_best)
        )
    if board.copy in column.scores:
        claims.append(_against(column, best, board.copy, "copying the input", column.scores[best].p_copy))
    for baseline in (each.name for each in board.baselines[1:] if each.name in column.scores):
        claims.append(_against(column, best, baseline, "word-for-word rules", column.scores[baseline].p_best))
    lead = f"{best} is best by {by} ({figure})" if others else f"{best} is scored by {by} ({figure})"
    return f"{opening}, {lead}: it {', and '.join(claims)}." if claims else f"{opening}, {lead}."


def plainly(board: Scoreboard) -> str:
    """What `sentence` comes to for a reader who knows no statistics, and why other scores may mislead."""
    column, said = board.headline, []
    if column is None:
        return ""
    if len(column.ranking) > 1:
        best, second = column.ranking[:2]
        if column.is_best(second) or column.is_near_best(second):
            said.append(f"The gap between {best} and {second} may be the luck of these rows.")
        else:
            said.append(f"The lead of {best} over {second} is too large to be the luck of these rows.")
    flattering = [
        other.metric.title
        for other in board.columns.values()
        if other.ranking
        and not other.metric.part_of
        and board.copy in other.scores
        and other.is_ahead(board.copy, other.ranking[0])
    ]
    if flattering and column.metric.title not in flattering:
        said.append(f"Some scores mislead here: changing nothing would win by {listed(flattering)}.")
    return " ".join(said)


def _against(column: Column, best: str, other: str, called: str, p: float | None) -> str:
    assert p is not None
    if p >= SIGNIFICANT:
        relation = "cannot be told from"
    elif column.is_ahead(best, other):
        relation = "beats"
    else:
        relation = "loses to"
    return f"{relation} {called} ({column.metric.format(column.scores[other].value)}, p = {p:.3f})"


def heading(board: Scoreboard, metric: Metric) -> str:
    """Of a metric's column, with which way is better, and its judge's accuracy."""
    arrow = ""
    if metric.higher_is_better is not None:
        arrow = " ↑" if metric.higher_is_better else " ↓"
    judge = board.judge_of(metric)
    return f"{metric.title}{arrow} (judge {judge.accuracy:.0%})" if judge else f"{metric.title}{arrow}"


def caption(board: Scoreboard, best_mark: str = "Bold") -> str:
    info = board.rows.dataset.info
    styles = " to ".join(info.styles[::-1] if board.rows.reverse else info.styles)
    if len(board.rows.directions) > 1:
        styles = f"{' and '.join(info.styles)}, in both directions"
    elif info.kind == "labelled":
        styles = next(iter(board.rows.directions)).replace("→", "to")
    sentences = [
        f"Scores on {board.rows} of {info.name} ({styles}).",
        *dict.fromkeys(column.metric.summary for column in board.columns.values()),
        str(board.judge or ""),
        "An arrow points the better way, and ± gives half of a 95% interval.",
        f"{best_mark} marks the best system, baselines aside, and † one that is not surely worse (paired bootstrap, "
        f"{bootstrap.RESAMPLES:,} resamples, Holm's correction, p ≥ {SIGNIFICANT}).",
        "The baseline “copy” returns its input.",
        "The baseline “rules” makes the train split's regular edits." if len(board.baselines) > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def missing_notes(missing: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in missing.items():
        if not METRICS[name].part_of:
            by_reason.setdefault(reason, []).append(METRICS[name].title)
    return [f"Not measured: {listed(titles)}, since {reason}." for reason, titles in by_reason.items()]
