"""The ways in which datasets name a language, and the code that StyleVis uses for each."""

import re

MULTIPLE, UNDETERMINED = "mul", "und"  # as in ISO 639
# Each language's ISO 639-1 code, then its other codes and its names.
_LANGUAGES = """
af afr afrikaans; am amh amharic; ar ara arb arabic العربية; as asm assamese; az aze azj azerbaijani;
be bel belarusian; bg bul bulgarian; bn ben bengali bangla; bo bod tib tibetan; bs bos bosnian; ca cat catalan;
cs ces cze czech; cy cym wel welsh; da dan danish; de deu ger german deutsch; el ell gre greek; en eng english;
eo epo esperanto; es spa spanish español; et est estonian; eu eus baq basque; fa fas per pes persian farsi فارسی;
fi fin finnish; fr fra fre french français; ga gle irish; gl glg galician; gu guj gujarati; ha hau hausa;
he heb iw hebrew; hi hin hindi; hr hrv croatian; ht hat haitian; hu hun hungarian; hy hye arm armenian;
id ind indonesian; ig ibo igbo; is isl ice icelandic; it ita italian italiano; ja jpn jp japanese 日本語;
jv jav javanese; ka kat geo georgian; kk kaz kazakh; km khm khmer; kn kan kannada; ko kor korean 한국어;
ku kur kmr kurdish; ky kir kyrgyz; la lat latin; lo lao; lt lit lithuanian; lv lav lvs latvian; mg mlg malagasy;
mk mkd mac macedonian; ml mal malayalam; mn mon khk mongolian; mr mar marathi; ms msa may zsm malay;
mt mlt maltese; my mya bur burmese; ne nep npi nepali; nl nld dut dutch nederlands; no nor nb nob norwegian;
om orm oromo; or ori ory odia; pa pan punjabi; pl pol polish polski; ps pus pashto; pt por portuguese português;
ro ron rum romanian; ru rus russian русский; rw kin kinyarwanda; sa san sanskrit; si sin sinhala;
sk slk slo slovak; sl slv slovenian slovene; so som somali; sq sqi alb albanian; sr srp serbian; sv swe swedish;
sw swa swh swahili; ta tam tamil; te tel telugu; tg tgk tajik; th tha thai; ti tir tigrinya;
tl tgl fil tagalog filipino; tr tur turkish türkçe; tt tat tatar; ug uig uyghur; uk ukr ua ukrainian українська;
ur urd urdu; uz uzb uzn uzbek; vi vie vietnamese; xh xho xhosa; yi yid yiddish; yo yor yoruba;
zh zho chi cmn chinese mandarin 中文; zu zul zulu
"""
_CODES = {name: entry.split()[0] for entry in _LANGUAGES.split(";") for name in entry.split()}


def known_code(name: str) -> str | None:
    """Return `de` for `de`, `de-AT`, `deu_Latn`, `German` or `German (Austria)`, and None for an unknown name."""
    return _CODES.get(re.split(r"[-_]|\s*\(", name.strip().casefold())[0])


def code(name: str) -> str | None:
    """Return a known language's code, or the language part of whatever else has the form of a code."""
    match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", name.strip().lower())
    return known_code(name) or (match[1] if match else None)
