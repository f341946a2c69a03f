"""The corpora that `stylevis fetch` knows. A new corpus is one entry here, and its reader."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import pandas as pd

from stylevis.datasets.archives import Files
from stylevis.datasets.corpora import eltec, plain, switchboard
from stylevis.datasets.dataset import SPLITS, Credit, Info


@dataclass(frozen=True)
class Corpus:
    info: Info
    read: Callable[[Files], pd.DataFrame]
    members: tuple[str, ...]  # patterns for the files that `read` needs
    urls: tuple[str, ...] = ()
    mirror_files: dict[str, str] = field(default_factory=dict)  # a mirror's archive, with its SHA-256
    sha256: str = ""  # `fetch.content_checksum` of the members, where upstream's bytes are known
    large: bool = False  # fetched only when named
    left_out: tuple[str, ...] = ()
    if_unreachable: str = "Try again, or get a copy another way."

    def needs(self, path: PurePosixPath) -> bool:
        return path.name not in self.left_out and any(map(path.match, self.members))


def _github(repository: str, commit: str, *paths: str) -> tuple[str, ...]:
    return tuple(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}" for path in paths)


def _gyafc(name: str, domain: str) -> Corpus:
    credit = Credit(
        "Restricted: on request from the authors",
        "Rao and Tetreault (2018), the GYAFC corpus.",
        "https://github.com/raosudha89/GYAFC-corpus",
    )
    members = (f"{domain}/*/informal", f"{domain}/*/formal", f"{domain}/*/formal.ref?")
    return Corpus(
        info=Info(name, "paired", "en", ("informal", "formal"), credit=credit),
        read=plain.gyafc,
        members=members,
    )


_PLAYS = [
    f"{split}.{side}.nltktok" for split in ("train", "valid", "test") for side in ("original", "modern")
]

_TURK = [
    f"{split}.truecase.detok.{side}"
    for split in ("tune", "test")
    for side in ("orig", *(f"simp.{number}" for number in range(8)))
]
_YELP = [
    *(f"data/yelp/{split}.{label}" for split in SPLITS for label in (0, 1)),
    *(f"references/yelp/reference{number}.{label}" for number in range(4) for label in (0, 1)),
]

_FLUENCY = Corpus(
    info=Info(
        "fluency",
        "paired",
        "en",
        ("disfluent", "fluent"),
        credit=Credit(
            "CC BY-NC-SA 3.0",
            "Godfrey et al. (1992), Switchboard; Jurafsky et al. (1997), its dialogue-act transcripts.",
            "https://github.com/cgpotts/swda",
        ),
    ),
    read=switchboard.read,
    members=("sw_*.utt.csv",),
    urls=_github("cgpotts/swda", "3baa1fe49ebfa0fdb340eb6f69ee770836901cd9", "swda.zip"),
    mirror_files={"swda.tar.xz": "bc01c8dd743157ddb5b308fab0292ce4a79f62dd0443f1622c5c2de486f5dad2"},
)
_CORPORA = (
    Corpus(
        info=Info(
            "shakespeare",
            "paired",
            "en",
            ("Shakespeare", "modern"),
            credit=Credit(
                "None stated",
                "Xu et al. (2012), with the splits of Jhamtani et al. (2017).",
                "https://github.com/harsh19/Shakespearizing-Modern-English",
            ),
        ),
        read=plain.shakespeare,
        members=tuple(_PLAYS),
        urls=_github(
            "harsh19/Shakespearizing-Modern-English",
            "e2669eadf12b59573847ac725ce6ce685eff528d",
            *(f"data/{name}" for name in _PLAYS),
        ),
        mirror_files={
            "shakespeare.tar.xz": "2d2978615fec5450022bdd8e4dc33e0a131a15a279c62ee15b9b5d0c47d60b0b"
        },
        sha256="dfbbd71632ce7e54dbf59379a928b030f5a42a933a54db03ad10930b99af6460",
    ),
    Corpus(
        info=Info(
            "flickr",
            "paired",
            "en",
            ("romantic", "humorous"),
            credit=Credit(
                "None stated",
                "Gan et al. (2017), FlickrStyle.",
                "https://github.com/zhegan27/zhegan27.github.io",
            ),
        ),
        read=plain.flickr,
        members=("romantic_train.txt", "funny_train.txt"),
        urls=_github(
            "zhegan27/zhegan27.github.io",
            "c120178d52f246eec351c9e6406fab1b43039490",
            "Papers/FlickrStyle_v0.9.zip",
        ),
        sha256="2d03e389c88e06e8905033754ef162bad7cbbbd3768b4d507babd2dc3057b102",
    ),
    _FLUENCY,
    Corpus(
        info=Info(
            "bias",
            "paired",
            "en",
            ("subjective", "neutral"),
            credit=Credit(
                "CC BY-SA (Wikipedia text)",
                "Pryzant et al. (2020), the Wiki Neutrality Corpus.",
                "https://nlp.stanford.edu/projects/bias/bias_data.zip",
            ),
        ),
        read=plain.bias,
        members=tuple(f"biased.word.{split}" for split in SPLITS),
        urls=("https://nlp.stanford.edu/projects/bias/bias_data.zip",),
        mirror_files={"wnc.tar.xz": "dfcbfa2d9ffa5cae672c469825c741438cbb361fc63192aef87d9d27a8fd5421"},
    ),
    _gyafc("gyafc-em", "Entertainment_Music"),
    _gyafc("gyafc-fr", "Family_Relationships"),
    Corpus(
        info=Info(
            "disfl-qa",
            "paired",
            "en",
            ("disfluent", "fluent"),
            credit=Credit(
                "CC BY 4.0",
                "Gupta et al. (2021), Disfl-QA.",
                "https://github.com/google-research-datasets/Disfl-QA",
            ),
        ),
        read=plain.disfl_qa,
        members=tuple(f"{split}.json" for split in SPLITS),
        urls=_github(
            "google-research-datasets/Disfl-QA",
            "1f0c16171c77b3d3408be92c485f11b8998a9189",
            *(f"{split}.json" for split in SPLITS),
        ),
        mirror_files={"disfl-qa.tar.xz": "b0cb516578cbd120d4cf81d8a049eddde75cd2f63cae9477a6c4494b1fa1c729"},
        sha256="770f1b48e93bf70fa62a9f059abd5e3bcf2cb31b4a244df3fbd2c7ec96548e8c",
    ),
    Corpus(
        info=Info(
            "paradetox",
            "paired",
            "en",
            ("toxic", "neutral"),
            credit=Credit("CC0", "Logacheva et al. (2022), ParaDetox.", "https://github.com/s-nlp/paradetox"),
            offensive=True,
        ),
        read=plain.paradetox,
        members=("paradetox.tsv",),
        urls=_github(
            "s-nlp/paradetox", "d97b17d0813539cf05c74f9cdb5e66372704ca57", "paradetox/paradetox.tsv"
        ),
        mirror_files={"paradetox.tar.xz": "87a8aefe2a9e21432cf7b52048e78551ef6aec20954d3fc5540ce20bef865eb1"},
        sha256="efedf1a418f2c0ed38d79fb18a1ac4046c3fd591c40d01046130418be163c6c6",
    ),
    Corpus(
        info=Info(
            "positive-frames",
            "paired",
            "en",
            ("stressed", "reframed"),
            credit=Credit(
                "CC BY-SA 4.0",
                "Ziems et al. (2022), Positive Psychology Frames.",
                "https://github.com/SALT-NLP/positive-frames",
            ),
        ),
        read=plain.positive_frames,
        members=tuple(f"whole{split}.csv" for split in SPLITS),
        urls=_github(
            "SALT-NLP/positive-frames",
            "284b7e826b9a1f33ea8869ad19320ae216bb7b28",
            *(f"data/whole{split}.csv" for split in SPLITS),
        ),
        mirror_files={
            "positive-frames.tar.xz": "8d2425ba9b4d7f6528bde326d7613a9ed6a82807cc206f9e2d2981fb6f3cb800"
        },
        sha256="bf932050f356d0e4cf23dc559e69e055925a1b418f7ca99271392161830b5639",
    ),
    Corpus(
        info=Info(
            "shekasteh",
            "paired",
            "fa",
            ("colloquial", "standard"),
            credit=Credit(
                "MIT", "Rasooli et al. (2020), Shekasteh.", "https://github.com/rasoolims/Shekasteh"
            ),
        ),
        read=plain.shekasteh,
        members=("dev.tsv", "test.tsv"),
        urls=_github(
            "rasoolims/Shekasteh", "0fa063b37d47579d4ce69dc6f355efd8bff4451c", "dev.tsv", "test.tsv"
        ),
        mirror_files={"shekasteh.tar.xz": "60b574195d9946fe909150f7d547f309e076b6c5f27aaddbf5c5f9d642aef5c7"},
        sha256="6089e1b13db907f8ef51cf76539a6ebe2e165a7b1d818dcebf2eae7c19de697b",
    ),
    Corpus(
        info=Info(
            "turkcorpus",
            "paired",
            "en",
            ("complex", "simple"),
            credit=Credit(
                "GPL-3.0 (the EASSE repository); Wikipedia text",
                "Xu et al. (2016), TurkCorpus, as kept by Alva-Manchego et al. (2019).",
                "https://github.com/feralvam/easse",
            ),
        ),
        read=plain.turkcorpus,
        members=tuple(_TURK),
        urls=_github(
            "feralvam/easse",
            "6a4352ec299ed03fda8ee45445ca43d9c7673e89",
            *(f"easse/resources/data/test_sets/turkcorpus/{name}" for name in _TURK),
        ),
        mirror_files={
            "turkcorpus.tar.xz": "bafe3ab7a62205e4d0fe77763cbde5ac5a1b1c0262d8c88edaaddf6c25dab01c"
        },
        sha256="23c069f6e0cdc9413468f91e7b9b35f3d28a56353a161ae19608b22b68791bd5",
    ),
    Corpus(
        info=Info(
            "yelp-sentiment",
            "labelled",
            "en",
            ("negative", "positive"),
            credit=Credit(
                "Yelp's terms; MIT (the DualRL repository)",
                "Li et al. (2018), with the further references of Luo et al. (2019).",
                "https://github.com/luofuli/DualRL",
            ),
        ),
        read=plain.yelp_sentiment,
        members=tuple(PurePosixPath(path).name for path in _YELP),
        urls=_github("luofuli/DualRL", "f412d903de683cf00ca471a1e413f916911a811c", *_YELP),
        mirror_files={
            "yelp-sentiment.tar.xz": "6e0ce2235e091c4a660ad56417aa1082ff043d602355b04211f859d5e3515ee7"
        },
        large=True,
    ),
    Corpus(
        info=Info(
            "eltec",
            "labelled",
            "en",
            ("female", "male"),
            credit=Credit(
                "Text in the public domain; markup CC BY 4.0",
                "Lou Burnard (ed.), ELTeC-eng, COST Action CA16204. The labels are its editors'.",
                "https://github.com/COST-ELTeC/ELTeC-eng",
            ),
        ),
        read=eltec.read,
        members=("ELTeC-eng_metadata.tsv", "level1/ENG*.xml"),
        urls=(
            "https://github.com/COST-ELTeC/ELTeC-eng/archive/3db3b6738a836f0e1b276b6c9703e42f4297f978.tar.gz",
        ),
        mirror_files={"eltec.tar.xz": "906150db25c2b45b80cc82a7e41610721fc023abdb367f96a5e00aac05c80de2"},
        sha256="666d7835ff673bf67598adfb2ba0e482ce1e5b2b6cc1b1ea9e3c8f8832ce0c7b",
        large=True,
        left_out=("ENG18460_Reynolds.xml",),
    ),
    replace(
        _FLUENCY,
        info=Info("switchboard-gender", "labelled", "en", ("female", "male"), credit=_FLUENCY.info.credit),
        read=switchboard.read_genders,
        members=(*_FLUENCY.members, switchboard.METADATA),
        large=True,
    ),
    Corpus(
        info=Info(
            "yelp-gender",
            "labelled",
            "en",
            ("male", "female"),
            credit=Credit(
                "Yelp's terms",
                "Reddy and Knight (2016), as split by Prabhumoye et al. (2018).",
                "http://tts.speech.cs.cmu.edu/style_models/gender_data.tar",
            ),
        ),
        read=plain.yelp_gender,
        members=tuple(f"*male_only.{split}.en" for split in SPLITS),
        urls=("http://tts.speech.cs.cmu.edu/style_models/gender_data.tar",),
        large=True,
        if_unreachable="That address is reported dead, so ask Prabhumoye et al. for a copy.",
    ),
)

CATALOGUE = {corpus.info.name: corpus for corpus in _CORPORA}


def corpus_of(info: Info) -> str | None:
    """Return the corpus that this is, under any name.

    A user's files or a repaired copy are none, whatever their name.
    """
    name = info.corpus or info.name
    return name if name in CATALOGUE and info.credit.url == CATALOGUE[name].info.credit.url else None
