"""A kind of model that shouts."""

from dataclasses import dataclass

from stylevis.models.base import Training, TransferModel
from stylevis.models.requests import Rewrite
from stylevis.models.store import Card
from stylevis.options import Options, option


class Ending(Options):
    ending: str = option("!", "Ending", "What ends each text.")


class Times(Options):
    times: int = option(1, "Times", "How often the ending comes.", ge=1)


class ShoutTraining(Training):
    kind = "shout"
    help = "Learn how to end a text."
    options = Ending

    def train(self):
        with self.saving() as folder:
            (folder / "ending.txt").write_text(self.settings["ending"])
            Card(**self.card_fields()).write(folder)


@dataclass(frozen=True)
class Shout(TransferModel):
    kind = "shout"
    title = "Shouting"
    training = ShoutTraining
    options = Times

    def rewrite(self, requests, settings):
        ending = (self.folder / "ending.txt").read_text() * settings["times"]
        return [Rewrite(request.text, [request.text.upper() + ending]) for request in requests]
