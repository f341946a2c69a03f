"""A kind of model that shouts."""

from dataclasses import dataclass

from stylevis.models.base import TransferModel
from stylevis.models.card import Card
from stylevis.models.options import Option
from stylevis.models.requests import Rewrite
from stylevis.models.training import Training


class ShoutTraining(Training):
    kind = "shout"
    help = "Learn how to end a text."
    options = (Option("ending", "Ending", "What ends each text.", default="!"),)

    def train(self, progress):
        with self.saving() as folder:
            (folder / "ending.txt").write_text(self.settings["ending"])
            Card(**self.card_fields()).write(folder)


@dataclass(frozen=True)
class Shout(TransferModel):
    kind = "shout"
    title = "Shouting"
    training = ShoutTraining
    options = (Option("times", "Times", "How often the ending comes.", default=1, holds=int, least=1),)

    def rewrite(self, requests, settings, progress=None):
        ending = (self.folder / "ending.txt").read_text() * settings["times"]
        return [Rewrite(request.text, [request.text.upper() + ending]) for request in requests]
