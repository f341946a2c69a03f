"""Pretrained models from Hugging Face or from a folder. Once one is on disk, nothing goes online for it."""

import fnmatch
import json
import math
import threading
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from stylevis import files, paths, progress
from stylevis.errors import StyleVisError

GPT2 = "openai-community/gpt2"
_ENCODERS = {"en": "sentence-transformers/all-MiniLM-L6-v2"}
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# What PGST's careful mode consults: a masked language model and an encoder. In English they are not the
# models that its outputs are scored by.
_CAREFUL = {"en": ("distilbert/distilbert-base-uncased", "sentence-transformers/all-MiniLM-L12-v2")}
BERT = "google-bert/bert-base-multilingual-cased"
_MULTILINGUAL_CAREFUL = (BERT, MULTILINGUAL_ENCODER)
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
EVERY = (GPT2, ENTAILMENT, *_ENCODERS.values(), *_CAREFUL["en"], *_MULTILINGUAL_CAREFUL)
# Weights as safetensors only, so that nothing is unpickled. They follow the tokenizer, and config.json follows them.
_FILES = [
    "generation_config.json",
    "*token*.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "chat_template.jinja",
    "model*.safetensors*",
]
_ESSENTIAL = ["config.json", "tokenizer.json", "model.safetensors", "model-*.safetensors"]
_TOKENIZERS = (["tokenizer.json"], ["vocab.txt"], ["vocab.json", "merges.txt"], ["*.model"])
# `forced_eos_token_id` is left out, since it makes an output that was cut off look finished.
_SPECIAL_TOKENS = (
    "bos_token_id",
    "eos_token_id",
    "pad_token_id",
    "decoder_start_token_id",
    "forced_bos_token_id",
)
_loading = threading.Lock()  # transformers changes torch's global state while it builds a model


def encoder_for(language: str) -> str:
    return _ENCODERS.get(language, MULTILINGUAL_ENCODER)


def careful_for(language: str) -> tuple[str, str]:
    return _CAREFUL.get(language, _MULTILINGUAL_CAREFUL)


def on_disk(name: str) -> Path | None:
    """Return the user's folder, or the model's in Hugging Face's cache if all of it is there."""
    from huggingface_hub import snapshot_download

    if Path(name).is_dir():
        return Path(name)
    try:  # it checks the files against the Hub's listing, where it has cached one
        folder = Path(snapshot_download(name, local_files_only=True, allow_patterns=_ESSENTIAL))
    except (OSError, ValueError):
        return None
    return None if _lacking(folder) else folder


def _lacking(folder: Path) -> str:
    """Name the first part of a model that the folder lacks, if it lacks any."""
    if not (folder / "config.json").exists():
        return "config.json"
    if not any(all(any(folder.glob(pattern)) for pattern in patterns) for patterns in _TOKENIZERS):
        return "tokenizer, such as tokenizer.json"
    weights = ["model.safetensors"]
    with suppress(OSError, ValueError, KeyError):
        weights = json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"].values()
    return next((file for file in weights if not (folder / file).exists()), "")


def signature(name: str) -> str:
    """Return the model's name with its revision. A folder's revision changes when its weights are written."""
    folder = locate(name)
    if not Path(name).is_dir():
        return f"{name}@{folder.name[:8]}"
    written = sorted(file.stat().st_mtime_ns for file in folder.glob("*.safetensors"))
    return f"{folder.resolve().name}@{files.digest(repr((str(folder.resolve()), written)), 8)}"


def locate(name: str) -> Path:
    """Return the model's folder, after downloading it if need be."""
    from huggingface_hub.errors import GatedRepoError

    if folder := on_disk(name):
        return folder
    if Path(name).is_absolute():
        raise StyleVisError(f"There is no folder {name}. Check the path, or put the model back there.")
    try:
        if paths.offline():
            raise OSError("STYLEVIS_OFFLINE is set")
        progress.report(f"Downloading {name}")
        return _download(name)
    except StyleVisError:
        raise
    except GatedRepoError as error:
        raise StyleVisError(
            f"The model {name} is gated. Accept its terms on its page at Hugging Face, and put your token in HF_TOKEN."
        ) from error
    except Exception as error:
        raise StyleVisError(
            f"The model {name} is not a folder and could not be downloaded ({_first_line(error)}). Check the name, "
            "and try again when this machine is online."
        ) from error


def _download(name: str) -> Path:
    """Download file by file, as `transformers` does: `snapshot_download` needs a listing that some mirrors lack."""
    from huggingface_hub import hf_hub_download, model_info

    present = [file.rfilename for file in model_info(name).siblings or () if "/" not in file.rfilename]
    _refuse_pickles(name, present)
    for pattern in _FILES:
        for file in fnmatch.filter(present, pattern):
            hf_hub_download(name, file, tqdm_class=_reporter(name))
    return Path(hf_hub_download(name, "config.json")).parent


def _refuse_pickles(name: str, present: list[str]) -> None:
    if fnmatch.filter(present, "pytorch_model*.bin") and not fnmatch.filter(present, "model*.safetensors"):
        raise StyleVisError(
            f"The weights of {name} are only in .bin files. Those are pickles, which can run code, so StyleVis does "
            "not open them. If you trust the model, load it with transformers, save it and its tokenizer with "
            "save_pretrained, which writes safetensors, and name that folder."
        )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _reporter(name: str) -> Any:
    """Hugging Face reports a download only to a tqdm class. Its own subclass is silent without a terminal."""
    from tqdm import tqdm

    caller = copy_context()  # the bar may be drawn from another thread

    class Reporter(tqdm):
        def display(self, *_: object, **__: object) -> None:
            if getattr(self, "unit", "") == "B" and self.total:
                caller.copy().run(progress.report, f"Downloading {name}", self.n, self.total)

        def close(self) -> None:
            """tqdm would draw a last time when the bar is collected, during some later download."""
            self.disable = True

    return Reporter


def canonical(name: str) -> str:
    """Return the name to store for a model. A folder's is its absolute path."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    return GPT2 if name == "gpt2" else name


def checked(name: str) -> Path:
    """Return the model's folder, and refuse one that lacks a part or has only pickles."""
    folder = locate(name)
    _refuse_pickles(name, [file.name for file in folder.iterdir()])
    if lacking := _lacking(folder):  # without its files, a tokenizer would load and know no word
        raise _unloadable(name, folder, FileNotFoundError(f"it has no {lacking}"))
    return folder


def count_weights(name: str) -> int:
    """Return how many weights the model has, from its files' headers. What is absent or damaged counts as none."""
    count, folder = 0, on_disk(name)
    for file in folder.glob("model*.safetensors") if folder else ():
        with suppress(OSError, SafetensorError), safe_open(file, "numpy") as tensors:
            count += sum(math.prod(tensors.get_slice(key).get_shape()) for key in tensors.offset_keys())
    return count


def load(name: str, kind: str, **settings: object) -> tuple[Any, Any]:
    """Return the tokenizer, and the model as the `transformers` class called `kind`, with `settings` in its config."""
    folder = checked(name)
    progress.report(f"Loading {name}")
    with _loading:
        return _load(name, folder, kind, settings)


def _load(name: str, folder: Path, kind: str, settings: dict[str, object]) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False, **settings)
        if getattr(config, "activation_function", "") == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # the same function, in one kernel
        model = getattr(transformers, kind).from_pretrained(
            folder, config=config, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
        if model.can_generate():
            # `generate` takes every setting that it is not given from here, such as a repetition penalty.
            model.generation_config = transformers.GenerationConfig(
                **{token: getattr(model.generation_config, token, None) for token in _SPECIAL_TOKENS}
            )
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False), model.eval()
    except MemoryError:
        raise
    except Exception as error:
        raise _unloadable(name, folder, error) from error


_shared: dict[tuple[str, str], tuple[Any, Any]] = {}


def shared(name: str, kind: str) -> tuple[Any, Any]:
    """Load it as `load` does, but once in a process. Nothing may change the model, and only one thread may use it."""
    if Path(name).is_dir():  # whose weights may change meanwhile
        return load(name, kind)
    if (name, kind) not in _shared:
        _shared[name, kind] = load(name, kind)
    return _shared[name, kind]


def config(name: str) -> Any:
    """Return the model's `transformers` config, without downloading its weights if that can be avoided."""
    import transformers

    if not on_disk(name) and not paths.offline():
        with suppress(OSError, ValueError):  # `locate` says what is wrong
            return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    folder = locate(name)
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:
        raise _unloadable(name, folder, error) from error


def _unloadable(name: str, folder: Path, error: Exception) -> StyleVisError:
    """A folder may be the user's only copy, and Hugging Face's cache is shared with other programs."""
    if Path(name).is_dir():
        remedy = "Check that it is the model's folder, and restore any file that is missing or damaged."
    else:
        command = f'hf download {name} --force-download --include "*.json" --include "model*.safetensors"'
        remedy = f"If it is damaged, run `{command}`."
    return StyleVisError(
        f"The model in {folder} cannot be loaded ({_first_line(error)}). It needs its config, its tokenizer and "
        f"safetensors weights. {remedy}"
    )
