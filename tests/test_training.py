import pytest
import torch

from stylevis import StyleVisError, models
from stylevis.language.surface import normalise_pair
from stylevis.models.gpt2 import data, trainer
from stylevis.progress import watched_by
from tests import samples, tiny_gpt2


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(tiny_gpt2.save(tmp_path_factory.mktemp("tiny")))


@pytest.mark.parametrize("how", [[], ["--full", "--reverse"]], ids=["lora", "full"])
def test_a_tiny_model_learns_a_toy_mapping(run, tiny, monkeypatch, how):
    monkeypatch.setattr(trainer, "FULL_RATE", 2e-3)
    samples.saved(tiny_gpt2.toy_pairs(1500), "toy")
    result = run(
        "train",
        "gpt2",
        "toy",
        "--as",
        "mine",
        "--base",
        tiny,
        "--epochs",
        8,
        "--test-pairs",
        50,
        *how,
        "--json",
    )
    assert "should take about" in result.err
    assert result.json["bleu"] > 90 and result.json["copy_bleu"] == 0
    text, expected = ["red fox eats cat", "rouge renard mange chat"][:: -1 if how else 1]
    assert run("transfer", "mine", text, "--json").json["outputs"][0]["output"] == expected
    assert not [
        file for file in models.get("mine").folder.iterdir() if file.suffix in (".bin", ".pt", ".pkl")
    ]
    assert "--overwrite" in run("train", "gpt2", "toy", "--as", "mine", status=2).err
    run("remove", "mine", "--model")
    assert "mine" not in models.every()


@pytest.mark.slow
def test_multitask_on_another_architecture(run, tmp_path):
    base = tiny_gpt2.save(tmp_path, "llama")
    for seed, name in enumerate("abc"):
        samples.saved(tiny_gpt2.toy_pairs(400, seed), name)
    options = ("--pairs", 300, "--epochs", 8, "--test-pairs", 20, "--base", base, "--json")
    result = run("train", "gpt2", "a", "--multitask", "b", "c", *options).json
    assert (
        result["settings"]["multitask"] == ["b", "c"]
        and result["bleu"] == result["bleu_mt"] > result["bleu_og"]
    )
    assert result["percent_og"] == pytest.approx(result["bleu_mt"] / result["bleu_og"])


def test_an_interrupted_run_resumes_to_the_same_weights(tiny, monkeypatch, tmp_path):
    pairs = list(tiny_gpt2.toy_pairs(600).itertuples(index=False, name=None))
    run, steps = trainer.Run(tiny, pairs[20:], pairs[:20]), []

    def interrupt(step):
        steps.extend([step.done] if step.curves else [])
        if step.curves and len(steps) == 8:
            raise KeyboardInterrupt

    whole, history = run.finish()
    monkeypatch.setenv("STYLEVIS_CACHE", str(tmp_path))
    with watched_by(interrupt):
        with pytest.raises(KeyboardInterrupt):
            run.finish()
        resumed = run.finish()[0]
    assert steps[8] == history.dev[0][0] + 1 and steps[-1] == history.steps
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_the_best_dev_checkpoint_is_kept(tiny, monkeypatch):
    losses, weights = iter([3, 1, 2, 4]), []
    monkeypatch.setattr(
        trainer.Trainer, "loss", lambda self, _: weights.append(self.weights()) or next(losses)
    )
    pairs = list(tiny_gpt2.toy_pairs(300, seed=5).itertuples(index=False, name=None))
    kept = trainer.Run(tiny, pairs[20:], pairs[:20]).finish()[0]
    assert [all(torch.equal(kept[name], each[name]) for name in kept) for each in weights] == [
        False,
        True,
        False,
        False,
    ]


def test_the_loss_is_on_the_target_alone():
    examples = [data.Example([9, 1, 2, 8, 3, 4, 0], 4), data.Example([9, 5, 8, 6, 0], 3)]
    tokens, scored, labels = trainer.collate(examples, "cpu")
    assert labels.tolist() == [3, 4, 0, 6, 0] and tokens[scored].tolist() == [8, 3, 4, 8, 6]


def test_a_pair_that_overflows_a_short_context_is_left_out(tmp_path):
    base = str(tiny_gpt2.save(tmp_path, positions=12))
    pairs = list(tiny_gpt2.toy_pairs(30).itertuples(index=False, name=None))
    long = ("red " * 8, "rouge " * 8)
    assert trainer.Run(base, [*pairs[5:], long], [*pairs[:5], long]).finish()[1].too_long == 1
    with pytest.raises(StyleVisError, match="context of 12"):
        trainer.Run(base, [long], pairs[:5]).finish()


def test_peft_loads_a_saved_adapter(tiny, tmp_path):
    from peft import AutoPeftModelForCausalLM

    pairs = list(tiny_gpt2.toy_pairs(30).itertuples(index=False, name=None))
    run = trainer.Run(tiny, pairs[5:], pairs[:5])
    run.save(tmp_path)
    loaded = AutoPeftModelForCausalLM.from_pretrained(tmp_path).state_dict()
    assert all(torch.equal(loaded[name], each.half().float()) for name, each in run.finish()[0].items())


def test_oversampling_repeats_the_smaller_tasks():
    assert "".join(data.oversample(["abcdef", "xy", "pqrs"])) == "abcdef" + "xyxyxy" + "pqrspq"


def test_normalising_a_pair():
    assert normalise_pair("well , i do n't like that fool bob !", "I don’t like Bob!") == (
        "Well, i don't like that fool Bob!",
        "I don't like Bob!",
    )


@pytest.mark.parametrize("how", [[], ["--reverse"]])
def test_trainings_bleu_is_that_of_evaluate(run, tiny, how):
    samples.saved(tiny_gpt2.toy_pairs(500), "toy")
    trained = run("train", "gpt2", "toy", "--as", "mine", "--base", tiny, "--epochs", 3, *how, "--json").json
    scored = run("evaluate", "toy", "--model", "mine", "--metrics", "bleu", "--json").json
    bleu = scored["systems"][0]["scores"]["bleu"]
    assert 1 < trained["bleu"] == bleu["value"] < 99 and trained["intervals"]["bleu"] == [
        bleu["low"],
        bleu["high"],
    ]


@pytest.mark.parametrize(
    ("table", "arguments", "said"),
    [
        (samples.authored(), [], "unpaired"),
        (samples.pairs(20).assign(split="test"), [], "--resplit"),
        (samples.pairs(20), ["--as", "archaic-to-modern"], "starter"),
        (samples.pairs(20), ["--base", "no/such-model"], "could not be downloaded"),
    ],
)
def test_what_cannot_be_trained_says_why(run, monkeypatch, table, arguments, said):
    monkeypatch.setenv("STYLEVIS_OFFLINE", "1")
    samples.saved(table)
    assert said in run("train", "gpt2", "sample", *arguments, status=2).err
