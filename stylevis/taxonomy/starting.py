"""The tags that the catalogue's datasets start with, under two authors that no user can take."""

from stylevis.taxonomy import Answer

PAPER = "datasets paper"
MODEL = "model-labelled"

Tags = dict[str, Answer]


def _tags(**values: str) -> Tags:
    return {name: Answer(value) for name, value in values.items()}


_VARIABLE = _tags(style_type="descriptive", stability="variable")
_CROWD_REWRITES = _tags(creation_method="manual", annotation_type="rewrite", annotator_background="crowd")
_MINED = _tags(creation_method="automatic", annotation_type="mined")
_GENDER = _tags(style_type="descriptive", stability="stable", stable_context="internal", crosses_context="no")

# Only what the paper states.
_FROM_PAPER = {
    "flickr": _VARIABLE | _CROWD_REWRITES | _tags(annotation_type="independent", domain="image captions"),
    "shakespeare": _MINED
    | _tags(
        style_type="descriptive", stability="stable", domain="literature, SparkNotes", crosses_context="yes"
    )
    | {"stable_context": Answer(None, "The paper allows both readings: one author, or another period.")},
    "gyafc-em": _VARIABLE | _CROWD_REWRITES | _tags(domain="Yahoo Answers: Entertainment & Music"),
    "gyafc-fr": _VARIABLE | _CROWD_REWRITES | _tags(domain="Yahoo Answers: Family & Relationships"),
    "bias": _VARIABLE | _MINED | _tags(domain="Wikipedia", period="2004 to 2019"),
    "fluency": _tags(
        style_type="evaluative",
        creation_method="manual",
        annotation_type="judgment",
        annotator_background="expert",
        domain="telephone conversations",
    ),
}
_FROM_MODEL = {
    "bible": _MINED
    | _tags(
        content_entanglement="low",
        meaning_entanglement="low",
        style_type="descriptive",
        stability="stable",
        stable_context="external",
        domain="scripture",
        period="1901 and about 2000",
        crosses_context="yes",
    ),
    "disfl-qa": _tags(
        content_entanglement="low",
        meaning_entanglement="low",
        style_type="evaluative",
        creation_method="manual",
        annotation_type="rewrite",
        domain="questions on Wikipedia articles",
    ),
    "paradetox": _VARIABLE | _CROWD_REWRITES | _tags(domain="online comments", crosses_context="no"),
    "positive-frames": _VARIABLE | _CROWD_REWRITES | _tags(content_entanglement="high", domain="tweets"),
    "shekasteh": _VARIABLE
    | _tags(creation_method="manual", annotation_type="rewrite", meaning_entanglement="low"),
    "turkcorpus": _CROWD_REWRITES
    | _tags(style_type="descriptive", meaning_entanglement="low", domain="Wikipedia"),
    "yelp-sentiment": _VARIABLE
    | _tags(meaning_entanglement="high", creation_method="automatic", domain="business reviews"),
    "eltec": _GENDER | _tags(domain="novels", period="1840 to 1920"),
    "switchboard-gender": _GENDER | _tags(domain="telephone conversations", period="1990 to 1991"),
    "yelp-gender": _GENDER | _tags(creation_method="automatic", domain="restaurant reviews"),
}


def starting_tags(dataset: str) -> dict[str, Tags]:
    origins = {PAPER: _FROM_PAPER, MODEL: _FROM_MODEL}
    return {author: dict(known[dataset]) for author, known in origins.items() if dataset in known}
