"""Pretrained models from Hugging Face or from a folder. Once one is on disk, nothing goes online for it."""

import fnmatch
from contextlib import suppress
from pathlib import Path
from typing import Any

from stylevis import paths
from stylevis.errors import StyleVisError
from stylevis.progress import Progress, silent

GPT2 = "openai-community/gpt2"
_ENCODERS = {"en": "sentence-transformers/all-MiniLM-L6-v2"}
_MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# What PGST's careful mode consults: a masked language model and an encoder. In English they are not the
# models that its outputs are scored by.
_CAREFUL = {"en": ("distilbert/distilbert-base-uncased", "sentence-transformers/all-MiniLM-L12-v2")}
BERT = "google-bert/bert-base-multilingual-cased"
_MULTILINGUAL_CAREFUL = (BERT, _MULTILINGUAL_ENCODER)
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
EVERY = (GPT2, ENTAILMENT, *_ENCODERS.values(), *_CAREFUL["en"], *_MULTILINGUAL_CAREFUL)
# Weights as safetensors only, so that nothing is unpickled. They follow the tokenizer, and config.json follows them.
_FILES = ["generation_config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]


def encoder_for(language: str) -> str:
    return _ENCODERS.get(language, _MULTILINGUAL_ENCODER)


def careful_for(language: str) -> tuple[str, str]:
    return _CAREFUL.get(language, _MULTILINGUAL_CAREFUL)


def on_disk(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a possible name on Hugging Face
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_tokenizer = (folder / "tokenizer.json").exists() or (folder / "vocab.txt").exists()
    if has_tokenizer and any(folder.glob("*.safetensors")):
        return folder
    return None


def locate(name: str, progress: Progress = silent) -> Path:
    """The model's folder, after downloading it if need be."""
    if folder := on_disk(name):
        return folder
    try:
        if paths.offline():
            raise OSError("STYLEVIS_OFFLINE is set")
        progress(f"Downloading {name}")
        return _download(name, progress)
    except Exception as error:
        raise StyleVisError(
            f"The model {name} is not a folder and could not be downloaded ({_first_line(error)}).",
            "Check the name, and run `stylevis fetch --models` when you are online.",
            "Check the name, and start again when this machine is online.",
        ) from error


def _download(name: str, progress: Progress) -> Path:
    """File by file, as `transformers` does: `snapshot_download` needs a listing that some mirrors lack."""
    from huggingface_hub import hf_hub_download, model_info

    present = [file.rfilename for file in model_info(name).siblings or ()]
    for pattern in _FILES:
        for file in fnmatch.filter(present, pattern):
            hf_hub_download(name, file, tqdm_class=_reporter(name, progress))
    return Path(hf_hub_download(name, "config.json")).parent


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _reporter(name: str, progress: Progress) -> Any:
    """Hugging Face reports a download only to a tqdm class. Its own subclass is silent without a terminal."""
    from tqdm import tqdm

    class Reporter(tqdm):
        def display(self, *_: object, **__: object) -> None:
            if getattr(self, "unit", "") == "B" and self.total:
                progress(f"Downloading {name}", self.n, self.total)

        def close(self) -> None:
            """tqdm would draw a last time when the bar is collected, during some later download."""
            self.disable = True

    return Reporter


def load(name: str, kind: str, progress: Progress = silent, **settings: object) -> tuple[Any, Any]:
    """The tokenizer, and the model as the `transformers` class called `kind`, with `settings` in its config."""
    folder = locate(name, progress)
    progress(f"Loading {name}")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **settings)
        if getattr(config, "activation_function", "") == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # the same function, in one kernel
        model = getattr(transformers, kind).from_pretrained(
            folder, config=config, use_safetensors=True, dtype=torch.float32
        )
        if model.can_generate():
            # `generate` takes every setting that it is not given from here, such as a repetition penalty.
            tokens = ("bos_token_id", "eos_token_id", "pad_token_id")
            model.generation_config = transformers.GenerationConfig(
                **{token: getattr(config, token, None) for token in tokens}
            )
        return transformers.AutoTokenizer.from_pretrained(folder), model.eval()
    except MemoryError:
        raise
    except Exception as error:
        raise _unloadable(name, folder, error) from error


_shared: dict[tuple[str, str], tuple[Any, Any]] = {}


def shared(name: str, kind: str, progress: Progress = silent) -> tuple[Any, Any]:
    """As `load`, but once in a process. Nothing may change the model, and only one thread may use it."""
    if Path(name).is_dir():  # whose weights may change meanwhile
        return load(name, kind, progress)
    if (name, kind) not in _shared:
        _shared[name, kind] = load(name, kind, progress)
    return _shared[name, kind]


def config(name: str, progress: Progress = silent) -> Any:
    """The model's `transformers` config, without downloading its weights if that can be avoided."""
    import transformers

    if not on_disk(name) and not paths.offline():
        with suppress(OSError, ValueError):  # `locate` says what is wrong
            return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    folder = locate(name, progress)
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:
        raise _unloadable(name, folder, error) from error


def _unloadable(name: str, folder: Path, error: Exception) -> StyleVisError:
    """A folder may be the user's only copy, and Hugging Face's cache is shared with other programs."""
    if Path(name).is_dir():
        remedy = on_page = (
            "Check that it is the model's folder, and restore any file that is missing or damaged."
        )
    else:
        command = f'hf download {name} --force-download --include "*.json" --include "model*.safetensors"'
        remedy = f"If it is damaged, run: {command}"
        on_page = "If it is damaged, ask whoever runs StyleVis to download it again."
    return StyleVisError(
        f"The model in {folder} cannot be loaded ({_first_line(error)}). It needs its config, its tokenizer and "
        "safetensors weights.",
        remedy,
        on_page,
    )
