"""What the user may say about how files are read. An option that does not apply is refused."""

from collections.abc import Sequence
from dataclasses import dataclass

from stylevis.errors import StyleVisError


@dataclass(frozen=True)
class Options:
    """Whatever is left at None is worked out from the files."""

    source: str | None = None
    target: str | None = None
    references: Sequence[str] | None = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    split: str | None = None
    labelled: bool | None = None  # each file holds one label
    resplit: bool | None = None
    realign: bool | None = None  # line-aligned files may differ in length, for the audit to realign
    styles: Sequence[str] | None = None
    language: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoting: bool | None = None
    header: bool | None = None
    sheet: str | None = None

    def given(self, *names: str) -> list[str]:
        """Those of these options that the user has set, as they are written at the command line."""
        flags = []
        for name in names:
            value = getattr(self, name)
            if value is False and name in ("quoting", "header"):
                flags.append(f"--no-{name}")
            elif value:
                flags.append("--reference" if name == "references" else f"--{name}")
        return flags

    def refuse(self, names: Sequence[str], where: str) -> None:
        if flags := self.given(*names):
            raise StyleVisError(f"{flags[0]} does not apply {where}. Leave it out.")

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if for_pairs := self.given("source", "target", "realign"):
            self.refuse(["text", "label", "group", "labelled"], f"with {for_pairs[0]}, which is for pairs")
        if self.resplit:
            self.refuse(["split"], "with --resplit, which draws new splits")
        if self.styles and len({style.strip() for style in self.styles} - {""}) != 2:
            raise StyleVisError("--styles takes two different names.")
