"""Decoding and serving, with real GPT-2 and the starters."""

import io
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import stylevis
from recipes.starters import RECIPES
from stylevis import StyleVisError, models
from stylevis.datasets import library
from stylevis.language.sentences import MOST_WORDS, pieces
from stylevis.models import server as serving
from stylevis.models import store
from stylevis.models.gpt2 import data
from stylevis.models.gpt2 import engine as engines
from stylevis.models.gpt2.engine import is_looping
from stylevis.models.passages import Passage, Sentence
from stylevis.models.requests import Request
from stylevis.models.store import STARTERS
from stylevis.runtime import pretrained, remote, worker
from tests import samples, tiny_gpt2

GREEDY = {"method": "greedy", "alternatives": 1, "guard": True}
EXAMPLES = {name: store.examples(models.get(name).folder) for name in RECIPES}


@pytest.fixture(scope="module")
def engine():
    return engines.Engine(pretrained.GPT2)


def outputs(engine, texts):
    requests = [Sentence(models.get(name).folder, text) for name, text in texts]
    engine.run(requests)
    return [request.outputs[0] for request in requests]


def test_the_starters_are_there(run):
    assert {model["name"] for model in run("list", "--json").json["models"]} == {
        *EXAMPLES,
        "gender-en",
        "gender-fa",
    }
    assert sum(file.stat().st_size for file in STARTERS.rglob("*")) < 50_000_000  # of the package's 60 MB


def test_your_own_model_keeps_a_name_that_a_later_starter_has():
    mine = stylevis.train("rules", samples.saved(samples.pairs(40), "mine"), save_as="informal-to-formal")
    assert models.get("informal-to-formal").card == mine.model.card and mine.model.kind == "rules"
    store.remove("informal-to-formal")
    assert models.get("informal-to-formal").is_starter


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        (
            "archaic-to-modern",
            "My brother knew thee not, but I knew thee.",
            r"(didn't|not) know you, but I knew you",
        ),
        ("informal-to-formal", "im dead tired, ttyl", r"^I am \w+ ?tired\W+I will \w+ (to|with) you later"),
        (
            "informal-to-formal",
            "Hi Dr. Chen, sry for the late reply.",
            r"Dr\. Chen\W+I (am sorry|apologi[sz]e) for",
        ),
        (
            "informal-to-formal",
            "that movie was sick, u gotta see it",
            r"was (excellent|amazing|sick)\W+[Yy]ou",
        ),
        ("toxic-to-neutral", "Go to hell, Kevin.", r"^(?!.*hell).*Kevin"),
        ("modern-to-archaic", "Are you guys coming to the party?", r"^(Are|Come) ye"),
        ("disfluent-to-fluent", "ask Ada, no sorry, ask Bo about the the rent", r"^[Aa]sk Bo about the rent"),
    ],
)
def test_a_starter_rewrites_text_as_people_type_it(engine, name, text, pattern):
    passage = Passage(models.get(name).folder, text)
    engine.run(passage.sentences)
    assert re.search(pattern, passage.output()), passage.output()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["archaic-to-modern", "modern-to-archaic"])
def test_a_starters_weights_beat_copying(name):
    table = stylevis.evaluate("bible", model=name, sample=24, metrics="bleu").table["bleu"]
    assert table[name] > table["copy"] + 5


def test_the_workers_death_fails_what_waited_and_the_next_request_starts_another(home):
    shutil.copytree(Path(__file__).parent / "homes" / "format-1", home, dirs_exist_ok=True)
    start = partial(models.get("toy").submit, Request("red fox eats cat"), GREEDY | {"guard": False})
    ticket = remote.submit(start)
    remote._worker.process.kill()
    assert "process stopped" in ticket.answer(None).error
    assert remote.submit(start).answer(None).checked().output == "rouge renard mange chat"
    remote._worker.process.kill()


@pytest.mark.slow
def test_drafting_gives_what_peft_and_generate_give(engine):
    from peft import PeftModel

    verses = library.load("bible").select("test")["source"].iloc[:400:80].tolist()
    tokenizer, base = pretrained.load(pretrained.GPT2, "AutoModelForCausalLM")
    model, plain = PeftModel.from_pretrained(base, models.get("archaic-to-modern").folder), []
    for verse in verses:
        prompt = torch.tensor([data.prompt(tokenizer, data.encode(tokenizer, verse))])
        written = model.generate(
            input_ids=prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=150, do_sample=False
        )
        plain.append(
            tokenizer.decode(written[0, prompt.shape[1] : -1], clean_up_tokenization_spaces=False).strip()
        )
    assert [outputs(engine, [("archaic-to-modern", verse)])[0] for verse in verses] == plain != verses


@pytest.mark.slow
def test_a_batch_of_mixed_models_gives_the_same_as_one_at_a_time(engine):
    texts = [(name, text) for name, sentences in EXAMPLES.items() for text in sentences]
    alone = [outputs(engine, [each])[0] for each in texts]
    assert outputs(engine, texts * 2) == alone * 2
    assert all(output != text for output, (_, text) in zip(alone, texts, strict=True))


def test_the_plain_path_gives_the_same(engine):
    texts = [(name, sentences[0]) for name, sentences in EXAMPLES.items()]
    assert outputs(engines.Engine(pretrained.GPT2, pack=False), texts) == outputs(engine, texts)


def test_a_workshops_rounded_weights_change_few_outputs(engine):
    rounded = engines.Engine(pretrained.GPT2, rounded=True)
    assert not engine.rounded and rounded.rounded == rounded.packed
    texts = [(name, text) for name, sentences in EXAMPLES.items() for text in sentences]
    assert len(set(outputs(rounded, texts)) - set(outputs(engine, texts))) <= len(texts) // 5


@torch.inference_mode()
def test_rounding_moves_a_gap_by_far_less_than_a_near_tie(engine, monkeypatch):
    for name, sentences in EXAMPLES.items():
        engine.routing.spans = [(engine._adapter(models.get(name).folder), slice(None))]
        source = data.encode(engine.tokenizer, " ".join(sentences))
        tokens = torch.tensor([data.prompt(engine.tokenizer, source) + source])
        monkeypatch.setattr(engine.routing, "approximate", False)
        precise, best = engine.model(tokens, logits_to_keep=len(source)).logits.topk(2)
        monkeypatch.setattr(engine.routing, "approximate", True)
        approximate = engine.model(tokens, logits_to_keep=len(source)).logits.gather(-1, best)
        assert (precise.diff() - approximate.diff()).abs().max() < engines.NEAR_TIE / 3


def test_a_near_tie_is_decided_again_without_rounding(engine, monkeypatch):
    texts = [(name, sentences[0]) for name, sentences in EXAMPLES.items()][:2]
    expected, likeliest = outputs(engine, texts), engine._likeliest

    def in_the_wrong_order(logits):
        scores, best = logits[0].topk(2)
        logits[0, best[1]] = scores[0] + engines.NEAR_TIE / 2
        return likeliest(logits)

    monkeypatch.setattr(engine, "_likeliest", in_the_wrong_order)
    assert (outputs(engine, texts) == expected) == engine.packed


@pytest.mark.parametrize("method", ["beam", "sample"])
def test_alternatives(engine, method):
    torch.manual_seed(0)
    folder = models.get("toxic-to-neutral").folder
    rewrite = Passage(folder, "Your stupid plan is a load of crap.", method, 3, guarded=False)
    engine.run(rewrite.sentences)
    assert len(rewrite.outputs()) > 1 and all("plan" in output for output in rewrite.outputs())


def test_the_command_keeps_lines_and_sentences_and_needs_no_network(run, engine, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("went online"))
    text = "Thou hast my book.  He loveth thee.\n\n...\nC'est une très belle journée pour se promener."
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    result = run("transfer", "archaic-to-modern", "--to", "modern", "--json")
    assert [each["output"] for each in result.json["outputs"]][:3] == [
        "You have my book.  He loves you.",
        "",
        "...",
    ]
    assert "Line 4: This text looks like 'fr'" in result.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nothing", "x"], "toxic-to-neutral"),
        (["archaic-to-modern", " "], "no text"),
        (["archaic-to-modern", "x", "--to", "archaic"], "goes only from"),
    ],
)
def test_bad_requests(run, arguments, said):
    assert said in run("transfer", *arguments, status=2).err


@given(
    st.lists(
        st.sampled_from(["word", "Word", " ", " ", " ", ". ", "\n", ", ", "No ", "word " * 60]), max_size=30
    ).map("".join)
)
def test_cutting_a_paragraph_loses_nothing(text):
    assert "".join(pieces(text)) == text and all(len(piece.split()) <= MOST_WORDS for piece in pieces(text))


def test_a_correction_stays_with_its_sentence():
    assert pieces("Ask Dr. Li. No, ask Bo. Then go.") == ["Ask Dr. Li. No, ask Bo.", " Then go."]


def test_a_loop_is_told_from_a_source_that_repeats():
    assert is_looping([5, *[1, 2] * 4], [5, 1, 2, 3])
    assert not is_looping([5, *[1, 2] * 4], [5, *[1, 2] * 4]) and not is_looping([1, 2, 1, 2, 3], [7])


def test_a_runaway_or_overlong_sentence_stays_as_it_was_and_says_so(tmp_path):
    rewrite = Passage(tiny_gpt2.save(tmp_path), "red fox\n" + "cat " * 40)
    engines.Engine(str(tmp_path)).run(rewrite.sentences)
    assert rewrite.output() == rewrite.text
    assert "repeat itself" in rewrite.warnings()[0] and "too long" in rewrite.warnings()[1]


def test_people_share_passes_and_a_damaged_model_fails_alone(engine, monkeypatch, tmp_path):
    texts = [(name, text) for name, sentences in EXAMPLES.items() for text in sentences]
    expected, sizes, step = outputs(engine, texts), [], engine.step
    worker.shut_down()
    monkeypatch.setattr(engines, "Engine", lambda *_, rounded: engine)
    monkeypatch.setattr(engine, "step", lambda: sizes.append(len(engine.active)) or step())
    broken = replace(models.get("archaic-to-modern"), folder=tmp_path).submit(Request("hello"), GREEDY)
    with ThreadPoolExecutor(12) as people:
        tickets = list(
            people.map(lambda each: models.get(each[0]).submit(Request(each[1]), GREEDY, each[1]), texts)
        )
    assert [ticket.answer(None).checked().output for ticket in tickets] == expected
    assert max(sizes) > 4 and len({ticket.server for ticket in tickets}) == 1
    with pytest.raises(StyleVisError, match="damaged"):
        broken.answer(None).checked()
    worker.shut_down()


def test_a_full_gpu_falls_back_to_the_cpu(engine, monkeypatch):
    def load(base, device, rounded):
        if device == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory")
        return engine

    monkeypatch.setattr(engines, "Engine", load)
    server, request = (
        serving.Server("starter", models.get("archaic-to-modern").load, device="cuda"),
        Sentence(Path(models.get("archaic-to-modern").folder), "He loveth thee."),
    )
    server.queue.put(request)
    server.queue.close()
    server.serve()
    assert request.outputs == ["He loves you."] and "ran out of memory" in server.description
