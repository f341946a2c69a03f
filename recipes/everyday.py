"""The frozen everyday sentences, and whether an output passes one. All are model-written."""

import csv
from dataclasses import dataclass
from pathlib import Path

from stylevis.language.tokens import tokenize

FOLDER = Path(__file__).parent / "everyday"


@dataclass(frozen=True)
class Sentence:
    text: str
    # Each item is a word or a phrase, with any alternatives between bars.
    stay: list[str]
    appear: list[str]
    go: list[str]

    def faults(self, output: str) -> list[str]:
        return [
            *(f"lost {item}" for item in self.stay if not _contains(output, item)),
            *(f"lacks {item}" for item in self.appear if not _contains(output, item)),
            *(f"kept {item}" for item in self.go if _contains(output, item)),
        ]

    def lost_details(self, output: str) -> list[str]:
        """Return the names, numbers and emoji that had to stay, and did not."""
        words = [
            word for item in self.stay if "|" not in item for word in _without_first_capital(item).split()
        ]
        details = [word for word in words if not word.islower() or any(map(str.isdigit, word))]
        return [word for word in details if not _contains(output.replace("-", " "), word.replace("-", " "))]


def _without_first_capital(item: str) -> str:
    """Lower a phrase's first letter, whose capital may be due to opening a sentence."""
    return item[0].lower() + item[1:] if " " in item else item


def _contains(output: str, item: str) -> bool:
    return any(f" {_spaced(each)} " in f" {_spaced(output)} " for each in item.split("|"))


def _spaced(text: str) -> str:
    return " ".join(tokenize(text))


def read_table(file: Path) -> list[list[str]]:
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def sentences(starter: str, split: str) -> list[Sentence]:
    """Return a starter's frozen sentences. `dev` is for tuning, and `test` only for reporting."""
    return [
        Sentence(text, *([item.strip() for item in cell.split("; ") if item.strip()] for cell in cells))
        for text, *cells in read_table(FOLDER / f"{starter}.{split}.tsv")
    ]


def every_text() -> list[str]:
    return [row[0] for file in sorted(FOLDER.glob("*.tsv")) for row in read_table(file)]
