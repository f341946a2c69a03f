"""Chats, prompts, Arrow files, sides joined by id and languages, with other names than those in `layouts/`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pytest
import yaml

import stylevis
from stylevis.analysis.audit import find_faults
from stylevis.datasets import writing
from stylevis.datasets.dataset import Dataset
from stylevis.errors import StyleVisError

PAIRS = [
    ["lemme see the menu", "May I see the menu, please?"],
    ["gotta run, ttyl", "I must leave now; we shall talk later."],
    ["ur dog is loud af", "Your dog is rather noisy."],
    ["wanna grab lunch", "Would you like to have lunch?"],
]
SENTENCES = {
    "German": [
        "Der Zug hat heute wieder eine Stunde Verspätung.",
        "Ich habe meinen Schlüssel im Büro vergessen.",
    ],
    "pt-BR": ["Não consegui encontrar as minhas chaves hoje.", "O ônibus atrasou mais uma vez nesta manhã."],
    "rus": ["Поезд сегодня снова опаздывает на целый час.", "Я забыл свои ключи на работе вчера вечером."],
    "en": ["The train is an hour late again this morning.", "I have left my keys at the office once more."],
}


def pairs_of(dataset):
    return dataset.rows[["source", "target"]].to_numpy().tolist()


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def turn(role, content):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    "record",
    [
        lambda s, t: {"dialog": [turn("system", "Be polite to all."), turn("User", s), turn("Assistant", t)]},
        lambda s, t: [turn("user", s), turn("assistant", t)],
        lambda s, t: {
            "chat": [turn("user", [{"type": "text", "text": s}]), turn("assistant", [{"text": t}])]
        },
        lambda s, t: {
            "contents": [{"role": "user", "parts": [{"text": s}]}, {"role": "model", "parts": [{"text": t}]}]
        },
        lambda s, t: {"completion": [turn("assistant", t)], "prompt": [turn("user", s)]},
        lambda s, t: {"messages": [turn("user", f"Say it nicely:\n{s}"), turn("assistant", t)]},
        lambda s, t: {"response": t, "system": "You are a very polite editor.", "instruction": s},
        lambda s, t: {"instruction": "Rewrite the text politely.", "input": s, "output": t},
        lambda s, t: {"instruction": "Rewrite the text politely.", "casual": s, "polite": t},
        lambda s, t: {"prompt": f"Informal: {s}\nFormal:", "completion": f" {t}"},
        lambda s, t: {"prompt": f"{s}\n\n###\n\n", "completion": t},
        lambda s, t: {"prompt": f'Please rewrite this politely. "{s}"', "completion": t},
        lambda s, t: {"prompt": f"Formuliere den Satz höflich: {s}", "completion": t},
        lambda s, t: {"input_text": f"paraphrase: {s}", "target_text": t},
    ],
)
def test_chats_and_prompts(tmp_path, record):
    records = [record(*pair) for pair in PAIRS]
    assert pairs_of(stylevis.load(write_lines(tmp_path / "a.ndjson", records))) == PAIRS
    if isinstance(records[0], dict):
        pd.DataFrame(records).to_parquet(tmp_path / "a.parquet")
        assert pairs_of(stylevis.load(tmp_path / "a.parquet")) == PAIRS


def test_a_longer_chat_is_refused_until_an_option_takes_its_first_exchange(tmp_path):
    chats = [{"messages": [turn("user", source), turn("assistant", target)]} for source, target in PAIRS]
    chats[2]["messages"] += [turn("user", "shorter please"), turn("assistant", "Your dog barks.")]
    file = write_lines(tmp_path / "chats.jsonl", chats)
    with pytest.raises(StyleVisError, match=r"line 3: .*--source messages\.prompt"):
        stylevis.load(file)
    dataset = stylevis.load(file, source="messages.prompt", target="messages.response")
    assert pairs_of(dataset) == PAIRS and dataset.reference_columns == ["target"]


@pytest.mark.parametrize(
    ("column", "source", "target"),
    [
        ("prompt", "Re: {}", "{}"),
        ("prompt", "Hey there my friend: {}", "Dear colleague: {}"),
        ("prompt", "I just wanted to say {}", "{}"),
        ("prompt", "{}\ncheers, Bo", "{}"),
        ("source", "Note to all staff: {}", "{}"),
        ("source", "Fix this now: {}", "Please fix this now: {}"),
    ],
)
def test_an_opening_that_people_wrote_stays(column, source, target):
    pairs = [[source.format(left), target.format(right)] for left, right in PAIRS]
    assert pairs_of(stylevis.load(pd.DataFrame(pairs, columns=[column, "target"]))) == pairs


def test_the_instruction_is_listed_and_can_be_kept_through_an_export(tmp_path):
    table = pd.DataFrame(
        [(f"Rewrite: {source}", target) for source, target in PAIRS], columns=["prompt", "answer"]
    )
    assert stylevis.load(table).info.choices["instruction"].startswith("'Rewrite: …' taken off")
    stylevis.export(stylevis.load(table, keep_instruction=True), tmp_path / "kept.csv")
    assert pairs_of(stylevis.load(tmp_path / "kept.csv")) == table.to_numpy().tolist()


def test_arrow_files(tmp_path):
    datasets = pytest.importorskip("datasets")
    table = pd.DataFrame({"text": np.ravel(PAIRS), "label": [0, 1] * 4})
    saved = datasets.Dataset.from_pandas(table).cast_column(
        "label", datasets.ClassLabel(names=["casual", "polite"])
    )
    datasets.DatasetDict(train=saved, validation=saved.select([0])).save_to_disk(tmp_path / "saved")
    (tmp_path / "saved" / "train" / "cache-1f2e.arrow").write_bytes(b"left by map")
    dataset = stylevis.load(tmp_path / "saved")
    assert dataset.info.splits == {"train": 8, "dev": 1, "test": 0}
    assert dataset.rows["label"].tolist()[:2] == ["casual", "polite"]
    pa.feather.write_feather(pd.DataFrame(PAIRS, columns=["a", "b"]), tmp_path / "pairs.feather")
    assert pairs_of(stylevis.load(tmp_path / "pairs.feather")) == PAIRS
    (tmp_path / "cut.arrow").write_bytes(
        next((tmp_path / "saved" / "train").glob("data*")).read_bytes()[:-40]
    )
    with pytest.raises(StyleVisError, match="not a readable Arrow file"):
        stylevis.load(tmp_path / "cut.arrow")


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [("src", "tgt", {}), ("informal", "formal", {}), ("chatty", "stiff", {"source": "chatty.csv"})],
)
def test_sides_are_joined_by_id_whatever_their_order(tmp_path, first, second, options):
    table = pd.DataFrame(PAIRS, columns=[first, second]).assign(uid=["a", "b", "c", "d"])
    table[["uid", first]].set_axis(["uid", "sentence"], axis=1)[:3].to_csv(
        tmp_path / f"{first}.csv", index=False
    )
    targets = [{"uid": uid, "sentence": text} for uid, text in zip(table["uid"], table[second], strict=True)]
    write_lines(tmp_path / f"{second}.jsonl", targets[::-1])
    dataset = stylevis.load(tmp_path, **options)
    assert pairs_of(dataset) == PAIRS[:3] and dataset.rows["uid"].tolist() == ["a", "b", "c"]
    assert [skip.place() for skip in dataset.info.skipped] == [
        {"line": 1, "reason": "no source has its uid", "file": f"{second}.jsonl"}
    ]


def test_tables_with_the_same_ids_and_no_telling_names_are_refused(tmp_path):
    for side, name in enumerate(("chatty", "stiff")):
        write_lines(
            tmp_path / f"{name}.jsonl",
            [{"id": f"n{at}", "text": pair[side]} for at, pair in enumerate(PAIRS)],
        )
    with pytest.raises(StyleVisError, match="--source to chatty or stiff"):
        stylevis.load(tmp_path)
    assert stylevis.load(tmp_path, labelled=True).info.styles == ("chatty", "stiff")


@pytest.mark.parametrize("separator", ["\t", "|"])
def test_a_labels_references_are_joined_by_the_text_beside_them(tmp_path, separator):
    for side, label in enumerate(("casual", "polite")):
        (tmp_path / f"test.{label}").write_text("".join(f"{pair[side]}\n" for pair in PAIRS))
    (tmp_path / "refs.casual").write_text("".join(f"{separator.join(pair)}\n" for pair in PAIRS[:0:-1]))
    rows = stylevis.load(tmp_path, labelled=True).records()
    assert [row["references"] for row in rows] == [[], *([target] for _, target in PAIRS[1:]), [], [], [], []]


def multilingual(column="locale"):
    rows = [
        (f"{text} {n}", f"{text} {n}!", name)
        for name, each in SENTENCES.items()
        for text in each
        for n in "123"
    ]
    return pd.DataFrame(rows, columns=["source", "target", column])


@pytest.mark.parametrize("column", ["lang", "Language", "locale", "lang_code"])
@pytest.mark.parametrize("suffix", [*writing.TITLES, ""])
def test_a_language_column_is_normalised_and_survives_an_export(tmp_path, column, suffix):
    dataset = stylevis.load(multilingual(column))
    files = writing.files(dataset, "a", suffix) if suffix else writing.hub_files(dataset)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for each in (dataset, stylevis.load(tmp_path)):
        assert (each.info.language, each.info.language_column) == ("mul", column)
        assert each.rows[column].value_counts().to_dict() == {"de": 6, "pt": 6, "ru": 6, "en": 6}


def test_the_card_lists_the_languages(tmp_path):
    stylevis.export(stylevis.load(multilingual()), f"{tmp_path}/hub/")
    front = (tmp_path / "hub" / "README.md").read_text("utf-8").split("---\n")[1]
    assert yaml.safe_load(front)["language"] == ["de", "en", "pt", "ru"]


def test_the_language_of_a_dataset():
    def language(table, **options):
        info = stylevis.load(table, **options).info
        return info.language, info.language_column

    table = multilingual()
    assert language(table[:6]) == ("de", "")
    assert language(table, language="Russian") == ("ru", "")
    assert language(table.drop(columns="locale")) == ("mul", "")
    assert language(table[:6].assign(locale="Python")) == ("de", "")
    table.loc[0, "locale"] = ""
    assert stylevis.load(table).rows["locale"].tolist()[:2] == ["und", "de"]
    labelled = table.drop(columns="target").assign(tone=["calm", "cross"] * 12)
    assert stylevis.load(labelled).info.styles == ("calm", "cross")


def test_each_row_is_audited_in_its_own_language():
    def wrong(table):
        audit = find_faults(stylevis.load(table))
        return [each.positions for each in audit.findings if each.kind == "wrong_language"]

    table = multilingual()
    assert wrong(table) == []
    table.loc[2, "target"] = SENTENCES["rus"][0]
    assert wrong(table) == [[2]]
    assert wrong(table.drop(columns="locale")) == []


def test_a_good_multilingual_system_has_few_findings(mirror):
    table = pd.read_csv(mirror / "ratings-textdetox.csv.xz", keep_default_na=False).query(
        "system == 'system-05'"
    )
    findings = find_faults(stylevis.load(table[["source", "output", "language"]])).findings
    assert {each.kind for each in findings} == {"unrelated", "markup", "identical"}
    assert max(each.count for each in findings) <= 4


@pytest.mark.parametrize("suffix", writing.TITLES)
def test_scores_are_exported_as_numbers(tmp_path, suffix):
    plain = stylevis.load(pd.DataFrame(PAIRS, columns=["source", "target"]).assign(split="test"))
    scores = [0.1 + 0.2, np.nan, -1.5e-12, 1.0]
    dataset = Dataset(replace(plain.info, kept={"meaning": "meaning"}), plain.rows.assign(meaning=scores))
    for name, content in writing.files(dataset, "a", suffix).items():
        (tmp_path / name).write_bytes(content)
    cells = stylevis.load(tmp_path).rows["meaning"]
    np.testing.assert_array_equal([float(cell or "nan") for cell in cells], scores)
    if suffix == ".jsonl":
        lines = (tmp_path / "a.jsonl").read_text().splitlines()
        assert [json.loads(line)["meaning"] for line in lines] == [scores[0], None, *scores[2:]]
    if suffix == ".parquet":
        assert pd.read_parquet(tmp_path / "a.parquet")["meaning"].dtype == float
