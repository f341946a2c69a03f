"""What the user may say about how files are read. An option that does not apply is refused."""

from collections.abc import Sequence
from typing import Any

from stylevis.errors import StyleVisError
from stylevis.options import Names, Options, option


def _column(title: str, what: str) -> Any:
    return option(None, title, f"The column (by name or number) or the file that holds {what}.")


class ReadOptions(Options):
    """Whatever is left at None is worked out from the files."""

    source: str | None = _column("Source", "the source")
    target: str | None = _column("Target", "the target")
    reference: Names | None = _column("Further references", "a further reference, or one for labelled texts")
    text: str | None = _column("Text", "an unpaired dataset's text")
    label: str | None = _column("Label", "its label")
    group: str | None = _column("Author", "its author or speaker")
    split: str | None = _column("Split", "train, dev or test")
    labelled: bool = option(False, "Labelled", "Each text file holds one label.")
    resplit: bool = option(False, "Resplit", "Draw seeded splits in place of the files' own.")
    realign: bool = option(False, "Realign", "Pair up line-aligned files that differ in length.")
    keep_instruction: bool = option(
        False, "Keep the instruction", "Leave on the instruction that all prompts share."
    )
    styles: tuple[str, str] | None = option(
        None, "Styles", "Names for the two styles, or for two numbered labels."
    )
    language: str | None = option(None, "Language", "A code, such as en, fa or de.")
    encoding: str | None = option(None, "Encoding", "Such as utf-8 or cp1252.")
    separator: str | None = option(None, "Separator", "One character, tab, or none for a text on each line.")
    quoting: bool | None = option(None, "Quoting", "Whether quotation marks enclose cells.")
    header: bool | None = option(None, "Header", "Whether a row names the columns.")
    sheet: str | None = option(None, "Sheet", "The sheet of a workbook.")
    config: str | None = option(
        None, "Configuration", "The configuration of a dataset on the Hugging Face Hub."
    )

    def given(self, *names: str) -> list[str]:
        """Return those of these options that the user has set."""
        turned_off = [name for name in ("quoting", "header") if getattr(self, name) is False]
        return [name for name in names if getattr(self, name) or name in turned_off]

    def refuse(self, names: Sequence[str], where: str) -> None:
        if given := self.given(*names):
            raise StyleVisError(f"--{given[0]} does not apply {where}. Leave it out.")

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if for_pairs := self.given("source", "target", "realign"):
            self.refuse(["text", "label", "group", "labelled"], f"with --{for_pairs[0]}, which is for pairs")
        if self.resplit:
            self.refuse(["split"], "with --resplit, which draws new splits")
        if self.styles and len({style.strip() for style in self.styles} - {""}) != 2:
            raise StyleVisError("Each style needs a name of its own. Give --styles two different names.")
