"""Spreadsheet errors and garbled characters."""

from collections.abc import Iterator

import numpy as np

from stylevis.analysis.audit.check import Audited, Fault, RowCheck, column_phrase

# An error takes the place of a whole cell. Within a sentence, it is something that the writer mentions.
_SPREADSHEET_ERROR = r"^\W*#(?:VALUE!|REF!|NAME\?|DIV/0!|NUM!|NULL!|N/A|ERROR!|SPILL!)\W*$"
_UNREADABLE = "[\N{REPLACEMENT CHARACTER}" + r"\x00-\x08\x0e-\x1f\x7f]"


def _is_mojibake(texts: list[str]) -> np.ndarray:
    """Find the texts that were UTF-8, and were read in another encoding.

    Two real characters, as in "5 Å²" or «IRMÃ», can spell another by chance. So a lone repair must swallow no closing
    quotation mark, and must give a character that is in Latin-1 or that other texts here have.
    """
    from ftfy import fix_encoding

    pairs = [(text, fix_encoding(text)) for text in texts]
    known = {character for text, fixed in pairs if len(text) - len(fixed) != 1 for character in fixed}

    def is_garbled(text: str, fixed: str) -> bool:
        if len(text) - len(fixed) != 1:
            return text != fixed
        if any(
            opening in text and closing in text and closing not in fixed for opening, closing in ("«»", "“”")
        ):
            return False
        return all(character <= "\xff" or character in known for character in set(fixed) - set(text))

    return np.array([is_garbled(*pair) for pair in pairs], bool)


class Junk(RowCheck):
    kind = "junk"
    title = "Junk"
    remedy = "Drop junk"
    is_usual = True
    rank = 2

    def faults(self, audited: Audited) -> Iterator[Fault]:
        for name in audited.dataset.all_text_columns:
            column = audited.dataset.rows[name].fillna("")
            errors = column.str.contains(_SPREADSHEET_ERROR).to_numpy(bool)
            garbled = column.str.contains(_UNREADABLE).to_numpy(bool, copy=True)
            accented = ~column.str.isascii().to_numpy(bool)
            garbled[accented] |= _is_mojibake(column[accented].tolist())
            place = column_phrase(name)
            yield Fault(
                errors,
                f"with a spreadsheet error such as #VALUE! in {place}.",
                "Restore the texts from before they went through a spreadsheet, or drop the rows.",
                name,
            )
            yield Fault(
                garbled & ~errors,
                f"with garbled or unreadable characters in {place}.",
                "The text was decoded wrongly at some point. Add the file again with its encoding named, "
                "or drop the rows.",
                name,
            )
