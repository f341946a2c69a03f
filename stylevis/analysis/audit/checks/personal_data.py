"""Ways to reach a person: e-mail addresses, telephone numbers and IP addresses. Names are not looked for."""

from collections.abc import Iterator

from stylevis.analysis.audit.check import Audited, Fault, RowCheck

_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
PATTERN = "|".join(
    [
        r"[a-z0-9_]@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b",
        r"[a-z0-9_] @ [a-z0-9-]+ ?\. ?(?:com|org|net|edu|gov)\b",  # once tokenised
        r"(?:\([2-9][0-9]{2}\) ?|\b[2-9][0-9]{2}[-.])[0-9]{3}[-.][0-9]{4}\b",
        r"(?:^|[^\w+])\+[1-9][0-9]{0,2}(?:[ -]?\(?[0-9]\)?){8,12}\b",
        rf"(?:^|[^0-9.])[1-9][0-9]{{1,2}}(?:\.{_OCTET}){{3}}(?:$|[^0-9.]|\.(?:$|\s))",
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
            "an e-mail address, a telephone number or an IP address",
            "A release would publish it, and a model can recall it. Replace it in your files, or drop the rows.",
        )
