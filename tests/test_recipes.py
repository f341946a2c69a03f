from recipes.clauses import most_informative


def test_extra_clauses_are_cut_at_shared_pauses_and_teach_what_was_not_seen():
    long = (
        "we went to the old town, and thou camest to the gate, and the night was very dark.",
        "we went to the old town, and you came to the gate, and the night was very dark.",
    )
    known = ("he hath a house by the sea.", "he has a house by the sea.")
    quoted = ("he said, thou camest.", 'he said, "you came."')
    pairs = [long, known, quoted] * 3
    assert most_informative(pairs, seen=[known] * 9, most=2) == [
        ("and thou camest to the gate,", "and you came to the gate,"),
        known,
    ]
    assert most_informative(pairs, seen=[long] * 9, most=1) == [known]
