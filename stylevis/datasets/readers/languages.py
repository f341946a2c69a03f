"""The column that gives each row's language."""

from dataclasses import replace

import pandas as pd

from stylevis.datasets.dataset import Info
from stylevis.datasets.readers import names
from stylevis.errors import counted, listed
from stylevis.language import codes


def is_language_column(column: str, values: pd.Series) -> bool:
    """Say whether the column is named as one, and most of its values are languages that StyleVis knows."""
    found, known = names.field_words(column), names.vocabulary("language")
    if not (found & known and found <= known | {"code", "iso", "id", "name", "tag", "text"}):
        return False
    counts = values.dropna().astype("str").str.strip().value_counts().drop("", errors="ignore")
    return bool(sum(count for value, count in counts.items() if codes.known_code(value)) > counts.sum() / 2)


def with_languages(info: Info, rows: pd.DataFrame) -> tuple[Info, pd.DataFrame]:
    """Normalise the language column, if there is one, and take the dataset's language from it unless it has one."""
    column = next((name for name in info.kept if is_language_column(name, rows[name])), None)
    if column is None:
        return info, rows
    typed = rows[column].astype("str").fillna("")
    found = typed.map({value: codes.code(value) or codes.UNDETERMINED for value in typed.unique()})
    rows = rows.assign(**{column: found.astype("str")})
    if info.language not in ("", codes.MULTIPLE):
        return info, rows
    is_unknown = found == codes.UNDETERMINED
    languages = sorted(found[~is_unknown].unique())
    chosen = f"{listed(languages)}, from {column}"
    if is_unknown.any():
        chosen += f"; {codes.UNDETERMINED} in {counted(int(is_unknown.sum()), 'row')} with no known language"
    info = replace(info, choices=info.choices | {"languages": chosen})
    if len(languages) == 1 and typed[is_unknown].str.strip().isin(["", codes.UNDETERMINED]).all():
        return replace(info, language=languages[0]), rows
    return replace(info, language=codes.MULTIPLE, language_column=column), rows
