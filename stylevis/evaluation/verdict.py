"""A scoreboard in words: its one sentence, and a caption that stands alone."""

from functools import singledispatch

from stylevis.errors import listed
from stylevis.evaluation import significance
from stylevis.evaluation.metric import Metric
from stylevis.evaluation.metrics import METRICS
from stylevis.evaluation.scoreboard import Column, Scoreboard


def sentence(board: Scoreboard) -> str:
    """Say which system is best, if any is, and how the leader stands against its closest rival and the baselines."""
    opening, column = f"On {board.rows} of {board.rows.dataset.name}", board.headline
    if board.slices:
        opening += f", averaged over {len(board.slices)} values of {board.per}"
    if column is None:
        return f"{opening}, none of these scores says which system is better."
    best, *others = column.ranking
    by, figure = column.metric.phrase, column.metric.format(column.scores[best].value)
    if judge := board.judge_of(column.metric):
        if judge.is_weak:
            return f"{opening}, {by} gives no verdict: its judge is only {judge.accuracy:.0%} right."
        figure += f", by a judge that is {judge.accuracy:.0%} right"
    claims = []
    if others:
        rival = next((name for name in others if not column.differs_from_best(name)), others[0])
        claims.append(_against(column, rival, f"the runner-up, {rival}" if rival == others[0] else rival))
    for baseline in (each.name for each in board.baselines if each.name in column.scores):
        described = "copying the input" if baseline == board.copy else "word-for-word rules"
        claims.append(_against(column, baseline, described))
    if board.copy in column.scores and not column.is_ahead(best, board.copy):
        finding = "every system loses to" if column.differs_from_best(board.copy) else "no system beats"
        lead = f"{finding} copying the input by {by}. The leader is {best} ({figure})"
    elif board.dissent:
        rivals = [f"{other.ranking[0]} by {other.metric.phrase}" for other in board.dissent]
        lead = f"the metrics disagree, so there is no winner. The best is {' and '.join(rivals)}, "
        lead += f"but {best} by {by} ({figure})"
    elif board.winner:
        lead = f"{best} is best by {by} ({figure})"
    elif others:
        lead = f"no system is significantly ahead of the rest by {by}. The leader is {best} ({figure})"
    else:
        lead = f"{best} is scored by {by} ({figure})"
    return f"{opening}, {lead}: it {', and '.join(claims)}." if claims else f"{opening}, {lead}."


def gloss(board: Scoreboard) -> str:
    """Say why the verdict goes by its metric, how far to trust that, and which other scores would mislead."""
    column = board.headline
    if column is None:
        return ""
    flattering = [
        other.metric.title
        for other in board.columns.values()
        if other.ranking
        and not other.metric.part_of
        and other.metric.is_overall
        and board.copy in other.scores
        and other.is_ahead(board.copy, other.ranking[0])
    ]
    sentences = [board.headline_reason, board.track_record]
    if flattering and column.metric.title not in flattering:
        sentences.append(f"Changing nothing would win by {listed(flattering)}.")
    return " ".join(sentences)


def _against(column: Column, other: str, described: str) -> str:
    if not column.differs_from_best(other):
        relation = "does not differ significantly from"
    elif column.is_ahead(column.ranking[0], other):
        relation = "beats"
    else:
        relation = "loses to"
    score = column.scores[other]
    return f"{relation} {described} ({column.metric.format(score.value)}, {p_in_words(score.p_best or 0)})"


def p_in_words(p: float) -> str:
    return "p < 0.001" if p < 0.0005 else f"p = {p:.3f}"


def heading(board: Scoreboard, metric: Metric) -> str:
    """Return the heading of a metric's column, with which way is better, and its judge's accuracy."""
    arrow = ""
    if metric.higher_is_better is not None:
        arrow = " ↑" if metric.higher_is_better else " ↓"
    judge = board.judge_of(metric)
    return f"{metric.title}{arrow} (judge {judge.accuracy:.0%})" if judge else f"{metric.title}{arrow}"


@singledispatch
def caption(board: Scoreboard, best_mark: str = "Bold") -> str:
    info = board.rows.dataset.info
    styles = " to ".join(info.styles[::-1] if board.rows.reverse else info.styles)
    if len(board.rows.directions) > 1:
        styles = f"{' and '.join(info.styles)}, in both directions"
    elif info.kind == "labelled":
        styles = next(iter(board.rows.directions)).replace("→", "to")
    sentences = [
        f"Scores on {board.rows} of {info.name} ({styles}).",
        f"Each is a macro average, in which every value of {board.per} counts equally."
        if board.slices
        else "",
        *dict.fromkeys(column.metric.summary for column in board.columns.values()),
        str(board.judge or ""),
        "That is the least accurate of the slices' judges." if board.judge and board.slices else "",
        "An arrow points the better way, and ± gives half of a 95% bootstrap interval.",
        f"{best_mark} marks the highest-ranked system, baselines aside, and † one that is not significantly worse "
        f"(two-sided approximate randomisation, {board.trials:,} trials, Holm's correction, p ≥ {significance.LEVEL}).",
        "The baseline “copy” returns its input.",
        "The baseline “rules” makes the train split's regular edits." if len(board.baselines) > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def missing_notes(missing: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in missing.items():
        if name not in METRICS or not METRICS[name].part_of:
            by_reason.setdefault(reason, []).append(METRICS[name].title if name in METRICS else name)
    return [f"Not measured: {listed(titles)}, since {reason}." for reason, titles in by_reason.items()]
