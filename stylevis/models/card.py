"""What every model's card says. A kind of model adds its own fields."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from stylevis import files
from stylevis.datasets.dataset import Credit

FORMAT = 1


@dataclass(frozen=True)
class Card:
    name: str
    kind: str
    styles: tuple[str, str]
    language: str
    dataset: str
    fingerprint: str
    credit: Credit
    offensive: bool

    @property
    def data_line(self) -> str:
        return f"Data: {self.credit.citation or self.dataset} Licence: {self.credit.licence or 'not stated'}."

    def readme(self) -> str:
        return f"{self.name}: {self.styles[0]} to {self.styles[1]}\n\n{self.data_line}\n"

    def summary(self) -> str:
        """Return what `stylevis train` prints."""
        return self.readme().rstrip()

    def to_dict(self) -> dict[str, Any]:
        """Return what `stylevis train --json` prints."""
        return {"model": self.name}

    def write(self, folder: Path) -> None:
        files.write_text(folder / "card.json", json.dumps({"format": FORMAT, **asdict(self)}))
        files.write_text(folder / "README.txt", self.readme())
