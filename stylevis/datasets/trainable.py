"""Which datasets GPT-2 can be trained on. Training, its form and the ranking of partners all ask here."""

from stylevis.datasets.dataset import Info


def obstacle(info: Info) -> str | None:
    if info.kind != "paired":
        return f"there are no pairs in {info.name}"
    if empty := [split for split, size in info.splits.items() if not size]:
        return f"{info.name} has no {' or '.join(empty)} rows"
    return None


def obstacles_together(first: Info, second: Info) -> list[str]:
    found = [reason for info in (first, second) if (reason := obstacle(info))]
    if first.language != second.language:
        found.append(f"they are in different languages ({first.language} and {second.language})")
    return found
