"""Ways to reach a person: e-mail addresses and telephone numbers. Names and street addresses are not looked for."""

from collections.abc import Iterator

from stylevis.analysis.audit.check import Audited, Fault, RowCheck

PATTERN = "|".join(
    [
        r"[a-z0-9_]@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b",
        r"[a-z0-9_] @ [a-z0-9-]+ ?\. ?(?:com|org|net|edu|gov)\b",  # once tokenised
        r"(?:\([2-9][0-9]{2}\) ?|\b[2-9][0-9]{2}[-.])[0-9]{3}[-.][0-9]{4}\b",
        r"(?:^|[^\w+])\+[1-9][0-9]{0,2}(?:[ -]?\(?[0-9]\)?){8,12}\b",
    ]
)


class PersonalData(RowCheck):
    kind = "personal_data"
    title = "Personal data"
    remedy = "Drop rows with personal data"
    rank = 9

    def faults(self, audited: Audited) -> Iterator[Fault]:
        return audited.matching(
            PATTERN,
            "an e-mail address or a telephone number",
            "A release would publish it, and a model can recall it. Replace it in your files, or drop the rows.",
        )
