"""`stylevis train seq2seq`: fine-tuning every weight of an encoder-decoder, such as T5 or BART."""

from typing import TYPE_CHECKING

from stylevis.errors import StyleVisError
from stylevis.models.checkpoints.card import ENCODER_DECODER, Seq2SeqCard, auto_class
from stylevis.models.gpt2.training import FineTuning, FineTuningOptions
from stylevis.options import option

if TYPE_CHECKING:
    from stylevis.models.gpt2.trainer import Run


class Seq2SeqTrainingOptions(FineTuningOptions):
    base: str = option(
        "google/flan-t5-small", "Base model", "An encoder-decoder's name or folder.", may_be_path=True
    )
    learning_rate: float | None = option(
        None,
        "Learning rate",
        "The peak rate. By default 5e-4 for T5, and 1e-4 for others.",
        1e-7,
        1,
        on_page=False,
    )


class Seq2SeqTraining(FineTuning):
    kind = "seq2seq"
    help = "Fine-tune an encoder-decoder, such as T5 or BART, on a paired dataset. Run it again to resume."
    example = "bible --pairs 2000 --base facebook/bart-base"
    options = Seq2SeqTrainingOptions
    card_class = Seq2SeqCard
    full = True

    def estimate(self) -> str:
        """Return how long it will take, once this machine has trained that base."""
        return super().estimate() if self.measured_speed() else ""

    def single_run(self) -> "Run":
        from stylevis.models.checkpoints.trainer import Seq2SeqRun

        if auto_class(self.base) != ENCODER_DECODER:
            raise StyleVisError(
                f"{self.base} is a causal model. Give --base an encoder-decoder, or train it with `train gpt2`."
            )
        task, settings = self.task, self.settings
        return Seq2SeqRun(
            self.base, task.train(), task.dev(), settings["epochs"], full=True, rate=settings["learning_rate"]
        )
