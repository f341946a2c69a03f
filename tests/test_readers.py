import csv
import gzip
import io
import json
import lzma
import pickle
import tarfile
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stylevis
from stylevis.datasets import library, limits, storage
from stylevis.datasets.formulas import to_csv
from tests import samples
from tests.samples import INPUTS

EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
CLEAN = EXPECTED["clean.csv"]["pairs"]


@pytest.fixture
def read(tmp_path):
    def reading(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return stylevis.load(tmp_path / next(iter(files)) if len(files) == 1 else tmp_path, **options)

    return reading


def sides(dataset):
    return dataset.rows[["source", "target"]].to_numpy().tolist()


def delimited(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("case", EXPECTED)
def test_files_as_people_save_them(run, case):
    expected, command = EXPECTED[case], ("add", "mine", *(INPUTS / name for name in case.split()), "--json")
    if "error_mentions" in expected:
        error = run(*command, status=2).err
        assert all(word in error for word in expected["error_mentions"]) and not library.exists("mine")
        return
    added, rows = run(*command).json, run("show", "mine", "--json").json["rows"]
    means = run("analyze", "mine", "--only", "similarity", "--json").json["similarity"]["all"]
    found = means | {
        "pairs": [[row["source"], row["target"]] for row in rows],
        "targets": [row["target"] for row in rows],
        "skipped_lines": [skip["line"] for skip in added["skipped"]],
    }
    assert {key: found.get(key, expected["why"]) for key in expected} == expected


TABLE = [["informal", "formal"], *CLEAN]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in CLEAN]
SAVINGS = {
    "bom.csv": delimited(TABLE).encode("utf-8-sig"),
    "quoted.tsv": delimited(TABLE, delimiter="\t", quoting=csv.QUOTE_ALL),
    "excel.txt": delimited(
        [[f'"{c}"' if "," in c else c for c in r] for r in TABLE], delimiter="\t", quotechar="^"
    ),
    "bars.txt": delimited(TABLE, delimiter="|"),
    "mac.csv": delimited(TABLE, lineterminator="\r"),
    "hint.csv": "sep=;\n" + delimited(TABLE, delimiter=";"),
    "utf16.csv": delimited(TABLE).encode("utf-16-le"),
    "headless.tsv": delimited(CLEAN, delimiter="\t"),
    "titled.csv": "Rewrites, spring term\n\n" + delimited(TABLE),
    "spaced.csv": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in TABLE),
    "indexed.csv": pd.DataFrame(RECORDS).to_csv(),
    "wide.csv": pd.DataFrame(RECORDS)
    .assign(id=list("abcd"), score=0.5, set="train", kind=["x", "y"] * 2)
    .to_csv(),
    "reordered.csv": delimited([["target", "source"], *(row[::-1] for row in CLEAN)]),
    "packed.csv.gz": gzip.compress(delimited(TABLE).encode()),
    "packed.jsonl.xz": lzma.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "by-id.json": json.dumps({f"id{n}": row for n, row in enumerate(RECORDS)}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "arrays.json": json.dumps(CLEAN),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
    "book.xlsx": workbook(
        About=[["Our rewrites"]], Data=[["Spring term"], [], *([None, *row] for row in TABLE)]
    ),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_every_saving_gives_the_same_rows(read, name):
    assert sides(read({name: SAVINGS[name]})) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "El niño comió crème brûlée à São Paulo"),
        ("cp1251", "Сегодня очень хорошая погода, и мы идём гулять в парк"),
        ("cp1256", "امروز هوا خوب است و ما به پارک آمده بودم"),
    ],
)
def test_code_pages(read, encoding, text):
    assert sides(read({"a.tsv": ("source\ttarget\n" + f"{text}\t{text}\n" * 3).encode(encoding)}))[0] == [
        text,
        text,
    ]


def cells(forbidden=""):
    characters = st.characters(codec="utf-8", exclude_characters=forbidden) | st.sampled_from(
        [c for c in '",;|\t\n \\=' if c not in forbidden]
    )
    text = st.text(characters, min_size=1, max_size=12).map(str.strip).filter(bool)
    return st.lists(st.lists(text, min_size=2, max_size=2), min_size=1, max_size=5)


WRITERS = {
    "a.csv": (lambda rows: delimited([["source", "target"], *rows]), "\r"),
    "a.tsv": (
        lambda rows: delimited([["source", "target"], *rows], delimiter="\t", quoting=csv.QUOTE_ALL),
        "\r",
    ),
    "a.json": (
        lambda rows: json.dumps([{"source": a, "target": b} for a, b in rows], ensure_ascii=False),
        "",
    ),
    "a.jsonl": (
        lambda rows: "\n".join(json.dumps({"source": a, "target": b}, ensure_ascii=False) for a, b in rows),
        "",
    ),
    "a.parquet": (lambda rows: pd.DataFrame(rows, columns=["source", "target"]).to_parquet(), ""),
    "a.xlsx": (
        lambda rows: workbook(Sheet=[["source", "target"], *rows]),
        "".join(map(chr, [*range(9), *range(11, 32), 0xFFFE, 0xFFFF])),
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=80)
@given(data=st.data())
def test_any_text_survives_a_round_trip(read, tmp_path, name, data):
    write, forbidden = WRITERS[name]
    rows = data.draw(cells(forbidden))
    storage.write(read({name: write(rows)}, language="en"), tmp_path / "stored")
    assert sides(storage.read(tmp_path / "stored")) == rows


@given(cells("\r\n\0\x1a\N{ZERO WIDTH NO-BREAK SPACE}"))
def test_any_text_survives_in_aligned_files(read, rows):
    files = {f"a.{side}": "\n".join(row[n] for row in rows) for n, side in enumerate(("src", "tgt"))}
    assert sides(read(files, language="en")) == rows


@given(cells("\r\n\t"))
def test_any_text_survives_in_unquoted_tsv(read, rows):
    content = "\n".join(map("\t".join, [["source", "target"], *rows]))
    assert sides(read({"a.tsv": content}, language="en", quoting=False)) == rows


def test_a_folder_of_splits_with_references(read):
    files = {
        "train.src": "a\nb",
        "train.tgt": "A\nB",
        "valid.src": "c",
        "valid.tgt": "C",
        "README.md": "hello",
    }
    dataset = read(files | {"test.src": "d", "test.ref0": "D", "test.ref1": "DD"})
    assert [(row["split"], row["references"]) for row in dataset.records()] == [
        ("train", ["A"]), ("train", ["B"]), ("dev", ["C"]), ("test", ["D", "DD"]),
    ]  # fmt: skip


def test_a_table_for_each_split(read):
    dataset = read(
        {"test.csv": "toxic,neutral1,neutral2\ne f,g h,i j", "train.csv": "toxic,neutral1\na b,c d\nk l,m n"}
    )
    assert dataset.info.styles == ("toxic", "neutral")
    assert dataset.records("test") == [
        {"source": "e f", "target": "g h", "references": ["g h", "i j"], "split": "test"}
    ]


def test_a_file_for_each_label(read):
    dataset = read({"happy.txt": "yay\nhooray\nwow", "sad.txt": "alas\noh no"})
    assert dataset.rows["label"].tolist() == ["happy"] * 3 + ["sad"] * 2


def test_labels_groups_and_language_are_found(read):
    rows = [
        ["نویسنده", "gender", "text"],
        *([f"a{n % 4}", "fm"[n % 2], f"امروز هوا خیلی خوب است و ما می‌رویم {n}"] for n in range(20)),
    ]
    dataset = read({"a.csv": delimited(rows)}, group="نویسنده")
    assert (dataset.info.kind, dataset.info.language, dataset.info.styles) == ("labelled", "fa", ("f", "m"))
    assert dataset.rows["group"].nunique() == 4


def test_a_hugging_face_dataset():
    datasets = pytest.importorskip("datasets", reason="the `datasets` package is not installed")
    features = datasets.Features(
        {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["neg", "pos"])}
    )
    part = datasets.Dataset.from_dict({"text": ["so bad", "so good"], "label": [0, 1]}, features)
    records = stylevis.load(datasets.DatasetDict(train=part, validation=part)).records()
    assert [(row["label"], row["split"]) for row in records] == [
        ("neg", "train"),
        ("pos", "train"),
        ("neg", "dev"),
        ("pos", "dev"),
    ]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.csv": ""}, "is empty"),
        ({"a.csv": "source,target,note\na b,c d,\ne f,g h,\nwell, hi,Good day,"}, "line 4: 4 cells"),
        ({"a.csv": "title,text,label\na b,c d,x\ne f,g h,y"}, "pairs or labelled texts"),
        ({"a.jsonl": '{"source": ["a", "b", "c"], "target": ["d", "e", "f"]}\n' * 2}, "holds lists"),
        ({"a.csv": "source,target\n"}, "no rows"),
        ({"a.txt": "one text\nanother, longer text\nthird"}, "second, line-aligned file"),
        ({"a.csv": 'source,target\na b,c d\n"open,e f\ng, h,i j\n'}, "line 3.*--no-quoting"),
        ({"a.csv": "source,target\na b,c d\nwell, yes,e f\n"}, "line 3: 3 cells"),
        ({"a.tsv": 'source\ttarget\n"well\tb c\nyes"\td e\n'}, "line 2.*--quoting.*--no-quoting"),
        ({"a.csv": "source,target,split\na,b,train\nc,d,later\n"}, "line 3: 'later'.*--resplit"),
        ({"a.jsonl": '{"source": "a", "target": "b"}\n{"source": oops}'}, "line 2"),
        ({"a.jsonl": '{"source": "\\ud800", "target": "b"}'}, "not valid Unicode"),
        ({"a.json": "[" * 100_000}, "nested deeper"),
        ({"a.jsonl": '{"a":' * 30 + "1" + "}" * 30 + "\n{}"}, "nested deeper"),
        ({"a.csv": "source,target\na," + "b" * 200_000}, "line 2: a text is longer"),
        ({"a.xlsx": workbook(One=TABLE, Two=TABLE)}, "--sheet"),
        ({"a.xlsx": b"PK\x03\x04 cut"}, "not a readable workbook"),
        ({"a.parquet": b"PAR1 cut"}, "not a readable Parquet"),
        ({"a.csv.gz": gzip.compress(b"source,target\na,b")[:-9]}, "cannot be read"),
        ({"a.pkl": pickle.dumps(RECORDS)}, "does not open .pkl"),
        ({"happy.txt": "yay\nwow", "sad.txt": "alas\noh"}, "--source.*happy.*--target.*sad.*--labelled"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_cause_and_remedy(read, files, said):
    with pytest.raises(stylevis.StyleVisError, match=said):
        read(files)


def test_the_encoding_is_shown_and_can_be_corrected(read):
    content = "source,target\nit’s,b\n".encode() + b"caf\xe9,na\xefve"
    assert read({"a.csv": content}).info.choices["encoding"] != "utf-8"
    assert sides(read({"a.csv": content}, encoding="cp1252"))[1] == ["café", "naïve"]
    with pytest.raises(stylevis.StyleVisError, match=r"line 3.*--encoding"):
        read({"a.csv": content}, encoding="utf-8")


@pytest.mark.parametrize(
    ("files", "options", "flag"),
    [
        ({"a.csv": delimited(TABLE)}, {"sheet": "One"}, "--sheet"),
        ({"a.csv": delimited(TABLE)}, {"labelled": True}, "--labelled"),
        ({"a.csv": delimited(TABLE)}, {"source": "informal", "label": "formal"}, "--label"),
        ({"a.json": SAVINGS["list.json"]}, {"separator": "tab"}, "--separator"),
        ({"a.parquet": SAVINGS["table.parquet"]}, {"encoding": "cp1252"}, "--encoding"),
        ({"a.src": "a\nb", "a.tgt": "A\nB"}, {"group": "author"}, "--group"),
        ({"a.src": "a\nb", "a.tgt": "A\nB"}, {"split": "set"}, "--split"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(read, files, options, flag):
    with pytest.raises(stylevis.StyleVisError, match=f"^{flag} does not apply"):
        read(files, **options)


def test_numbered_labels_take_their_names(read):
    files = {"reviews.1": "so good\nvery fine", "reviews.0": "so bad\nawful"}
    dataset = read(files, labelled=True, styles=["negative", "positive"])
    assert dataset.rows[["text", "label"]].to_numpy().tolist()[1:3] == [
        ["awful", "negative"],
        ["so good", "positive"],
    ]


def test_columns_with_no_role_stay_with_their_rows(run, tmp_path):
    (tmp_path / "a.csv").write_text("id,source,target,line\n007,a b,c d,9\n008,,e f,8\n009,g h,i j,7\n")
    run("add", "mine", tmp_path / "a.csv")
    rows = run("show", "mine", "--json").json["rows"]
    assert [(row["id"], row["source"], row["line (own)"]) for row in rows] == [
        ("007", "a b", "9"),
        ("009", "g h", "7"),
    ]


def test_an_accent_typed_decomposed_keeps_its_split():
    table = "café " + samples.pairs(200)
    typed = [
        samples.load(table.map(lambda text, form=form: unicodedata.normalize(form, text)))
        for form in ("NFC", "NFD")
    ]
    assert typed[0].rows["split"].equals(typed[1].rows["split"])


@given(
    st.lists(
        st.sampled_from(["=1+1", "- well", "'=kept", "'tis", "''+", "@you", "plain"]), min_size=2, max_size=8
    )
)
def test_our_own_export_reads_back_unchanged(read, texts):
    dataset = samples.load(pd.DataFrame({"source": texts, "target": texts[::-1]}))
    again = read({"rows.csv": to_csv(dataset.rows)})
    assert sides(again) == sides(dataset) and again.rows["split"].equals(dataset.rows["split"])


def test_a_first_record_without_its_source_does_not_swap_the_sides(read):
    dataset = read({"a.jsonl": "\n".join(map(json.dumps, [{"formal": "Alone."}, *RECORDS]))})
    assert sides(dataset) == CLEAN and [skip.line for skip in dataset.info.skipped] == [1]


def test_no_row_goes_in_silence(read):
    lines = [
        "source,target",
        *(f"a {n},b {n}" for n in range(40)),
        "source,target",
        "one, two,three",
        "total,",
    ]
    dataset = read({"a.csv": "\n".join(lines)})
    assert len(dataset) == 40 and [skip.line for skip in dataset.info.skipped] == [42, 43, 44]


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("FILE_BYTES", "bom.csv"),
        ("UNPACKED_BYTES", "packed.csv.gz"),
        ("UNPACKED_BYTES", "table.parquet"),
        ("ROWS", "list.json"),
    ],
)
def test_limits(read, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(stylevis.StyleVisError, match="limit of 3"):
        read({name: SAVINGS[name]})


def test_an_archive_writes_nothing_and_follows_no_link(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    (tmp_path / "secret.csv").write_text("source,target\nsecret,row")
    with zipfile.ZipFile(inner / "a.zip", "w") as archive:
        archive.writestr("../escaped.csv", delimited(TABLE))
        archive.writestr("__MACOSX/._escaped.csv", "junk")
    with tarfile.open(inner / "a.tar", "w") as archive:
        link = tarfile.TarInfo("link.csv")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret.csv")
        archive.addfile(link)
    assert sides(stylevis.load(inner / "a.zip")) == CLEAN
    assert not list(tmp_path.rglob("escaped.csv"))
    with pytest.raises(stylevis.StyleVisError, match="holds no data file"):
        stylevis.load(inner / "a.tar")


def test_seeded_splits_keep_repeats_together():
    table = pd.concat([samples.pairs(500)] * 2)
    dataset = samples.load(table)
    assert dataset.info.splits == {"train": 800, "dev": 100, "test": 100}
    assert dataset.rows.groupby("source")["split"].nunique().max() == 1
    assert samples.load(table).info.fingerprint == dataset.info.fingerprint


def test_a_name_is_not_overwritten_unasked_and_a_failed_save_changes_nothing(run, monkeypatch):
    run("add", "Mine <b>|%", INPUTS / "clean.csv")
    assert "--overwrite" in run("add", "Mine <b>|%", INPUTS / "markup.csv", status=2).err
    run("add", "mine <b>|%", INPUTS / "markup.csv")

    def full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(storage.pq, "write_table", full)
    assert "No space left" in run("add", "Mine <b>|%", INPUTS / "markup.csv", "--overwrite", status=2).err
    assert sides(library.load("Mine <b>|%")) == CLEAN


def test_a_replacement_that_was_cut_short_is_put_back(home):
    samples.saved(samples.pairs(3))
    folder = next(home.glob("datasets/sample-*"))
    folder.rename(folder.with_name(f".{folder.name}.old"))
    assert len(library.load("sample")) == 3


def test_a_damaged_or_newer_dataset_hides_no_other(run, home):
    samples.saved(samples.pairs(3), "old")
    samples.saved(samples.pairs(3), "good")
    next(home.glob("datasets/old-*/dataset.json")).write_text('{"format": 99}')
    assert [dataset["name"] for dataset in run("list", "--json").json["datasets"]] == ["bible", "good"]
    assert "Upgrade" in run("show", "old", status=2).err


def test_a_csv_export_holds_no_live_formula():
    table = pd.DataFrame({"=head": ["=1+1", "@all", " +1", "-x", "plain"], "number": -1.5})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'@all", "' +1", "'-x", "plain"] and rows[1][
        1
    ] == "-1.5"


POLISH = ["cześć, co słychać u ciebie dzisiaj", "Dzień dobry, jak się pan dzisiaj miewa, proszę powiedzieć"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"train.csv": "casual,polite\na b,A B\nc d,C D", "test.csv": "Polite,Casual\nE F,e f"},
            [["a b", "A B"], ["c d", "C D"], ["e f", "E F"]],
        ),
        ({"a.csv": "text,rewrite,style\na b,c d,x\ne f,g h,x"}, [["a b", "c d"], ["e f", "g h"]]),
        (
            {"a.tsv": "thx a lot\tThank you\nsee u at the gate\tSee you at the gate."},
            [["thx a lot", "Thank you"], ["see u at the gate", "See you at the gate."]],
        ),
        (
            {"a.jsonl": '{"source": "a", "target": "b"}\n{"source": "c", "target": ["d", "e"]}'},
            [["a", "b"], ["c", "d"]],
        ),
        ({"a.csv": 'source,target\n"say \\"hi\\" C:\\new",b'}, [['say "hi" C:\\new', "b"]]),
        (
            {
                "a.json": json.dumps(
                    {"version": 1, "train": [{"src": "a", "tgt": "b", "vector": [0.5] * 1536}]}
                )
            },
            [["a", "b"]],
        ),
        ({"a.tsv": ("source\ttarget\n" + "\t".join(POLISH)).encode("cp1250")}, [POLISH]),
    ],
)
def test_layouts_that_invite_a_silent_misread(read, files, expected):
    assert sides(read(files)) == expected


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({"pos.csv": "text\nso good\nvery fine", "neg.csv": "text\nso bad"}, {"pos", "neg"}),
        ({"pos.csv": "id,text\n1,so good", "neg.csv": "id,text\n1,so bad"}, {"pos", "neg"}),
        ({"state.txt": "a", "local.txt": "b", "notice.txt": "c"}, {"state", "local", "notice"}),
        ({"train0.txt": "a\nb", "train1.txt": "c", "test0.txt": "d", "test1.txt": "e"}, {"0", "1"}),
        (
            {
                "a.csv": "text,target\n"
                + "".join(f"text {n},{('very formal', 'casual')[n % 2]}\n" for n in range(9))
            },
            {"very formal", "casual"},
        ),
        ({"a.json": '{"happy": ["yay", "wow"], "sad": ["alas"]}'}, {"happy", "sad"}),
    ],
)
def test_layouts_of_labelled_texts(read, files, labels):
    assert set(read(files).info.styles) == labels


def test_shards_of_one_split_get_seeded_splits(read):
    shards = {f"train-{n}-of-2.parquet": samples.pairs(50, n).to_parquet() for n in range(2)}
    assert read(shards).info.splits == {"train": 80, "dev": 10, "test": 10}


def test_two_files_called_csv_are_still_line_aligned(tmp_path):
    (tmp_path / "src.csv").write_text("well, hi\nok, bye")
    (tmp_path / "tgt.csv").write_text("Hello, friend\nGoodbye, friend")
    assert sides(stylevis.load(tmp_path / "src.csv", tmp_path / "tgt.csv"))[1] == [
        "ok, bye",
        "Goodbye, friend",
    ]


def test_a_formula_with_an_empty_result_is_blank(read):
    saved, patched = zipfile.ZipFile(io.BytesIO(workbook(Data=[*TABLE, ['=IF(1,"")'] * 2]))), io.BytesIO()
    with zipfile.ZipFile(patched, "w") as book:
        for name in saved.namelist():
            book.writestr(name, saved.read(name).replace(b"><f>", b' t="str"><f>'))
    assert sides(read({"a.xlsx": patched.getvalue()})) == CLEAN


def test_a_late_curly_quote_in_a_windows_file(tmp_path):
    table = samples.pairs(5000)
    table["casual"] += " au café, s'il vous plaît"
    table.loc[4999, "casual"] = "it’s “fine” – really"
    table.to_csv(file := tmp_path / "pairs.csv", index=False, encoding="cp1252")
    assert file.stat().st_size > 300_000
    assert stylevis.load(file).rows["source"].iloc[[0, -1]].tolist() == table["casual"][[0, 4999]].tolist()


def test_utf_8_with_one_bad_byte_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "pairs.csv").write_bytes(
        "a,b\nthe café,the naïve café\n".encode() + b"it\x92s,it is\n"
    )
    with pytest.raises(stylevis.StyleVisError, match="line 3: the byte 0x92"):
        stylevis.load(file)


def test_a_table_that_only_starts_as_an_export_does_keeps_its_later_roles(tmp_path):
    (file := tmp_path / "pairs.csv").write_text(
        "source,target,split,reference_2,ref3\nhi u,Hello.,test,Hi.,Hey.\n"
    )
    assert stylevis.load(file).records()[0]["references"] == ["Hello.", "Hi.", "Hey."]
    file.write_text("text,label,group,split,author\nhi u,casual,,test,Ann\nHello.,polite,,test,Bo\n")
    assert stylevis.load(file).rows["group"].tolist() == ["Ann", "Bo"]


def test_the_splits_that_were_drawn_are_the_ones_reported():
    info = samples.load(samples.authored(authors=6), group="author").info
    assert info.splits["test"] == info.size / 3 and "33% test" in info.choices["splits"]


def test_options_choose_the_label_among_text_files(read):
    files = {"a/pos.txt": "yay\nwow", "a/neg.txt": "alas", "b/pos.txt": "hooray", "b/neg.txt": "oh no"}
    assert set(read(files, label="folder").info.styles) == {"a", "b"}
    assert set(read(files, label="file").info.styles) == {"pos", "neg"}


def test_options_name_a_file_of_texts_and_one_of_labels(read):
    files = {"x.txt": "so good\nso bad", "y.txt": "pos\nneg"}
    assert read(files, text="x", label="y").rows["label"].tolist() == ["pos", "neg"]
    with pytest.raises(stylevis.StyleVisError, match=r"^--text does not apply"):
        read(files, text="x", labelled=True)


def test_aligned_files_whose_names_say_nothing_need_a_source(run, tmp_path):
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path in paths:
        path.write_text("\n".join(f"{text} {path.stem}" for text in ("red apples", "old ships", "warm tea")))
    assert "--source" in run("add", "mine", *paths, status=2).err
    run("add", "mine", *paths, "--source", "a.txt")
    assert library.load("mine").records()[0]["references"] == ["red apples b", "red apples c"]


def test_a_lookup_table_joins_records_that_share_a_line(read):
    posts = [{"user": user, "text": f"a longer text by {user}"} for user in ("u1", "u2", "u3")]
    dataset = read({"posts.jsonl": " ".join(map(json.dumps, posts)), "users.csv": "user,gender\nu2,m\nu1,f"})
    assert dataset.rows["label"].tolist() == ["f", "m"] and len(dataset.info.skipped) == 1


def test_an_id_is_no_reference_and_ascii_is_utf_8(read):
    dataset = read({"train.csv": "src,tgt,id\na b,c d,1", "test.csv": "src,tgt,ref_id\ne f,g h,7"})
    assert dataset.records("test")[0]["references"] == ["g h"]
    assert dataset.info.choices["encoding"] == "utf-8"
