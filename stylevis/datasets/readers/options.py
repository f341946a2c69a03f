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
        """Those of these options that the user has set."""
        return [name for name in names if getattr(self, name) or self._is_turned_off(name)]

    def _is_turned_off(self, name: str) -> bool:
        return name in ("quoting", "header") and getattr(self, name) is False

    def _flag(self, name: str) -> str:
        return "--reference" if name == "references" else f"--{name}"

    def refuse(self, names: Sequence[str], where: str) -> None:
        if given := self.given(*names):
            raise StyleVisError(f"{self._flag(given[0])} does not apply {where}. Leave it out.")

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if for_pairs := self.given("source", "target", "realign"):
            self.refuse(
                ["text", "label", "group", "labelled"],
                f"with {self._flag(for_pairs[0])}, which is for pairs",
            )
        if self.resplit:
            self.refuse(["split"], "with --resplit, which draws new splits")
        if self.styles and len({style.strip() for style in self.styles} - {""}) != 2:
            raise StyleVisError("Each style needs a name of its own. Give --styles two different names.")
