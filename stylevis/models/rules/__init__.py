"""Word-for-word rules, learnt from pairs in seconds. They need no neural network, and say why they changed a word."""

import lzma
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType

from stylevis.models import damage
from stylevis.models.base import TransferModel
from stylevis.models.requests import Request, Rewrite
from stylevis.models.rules.rule import Rule, Rules
from stylevis.models.rules.training import FILE, RulesCard, RulesTraining
from stylevis.options import Settings
from stylevis.runtime.results import adapter
from stylevis.runtime.tickets import Ticket, TicketState

INSTANT_PAIRS = 50_000


@lru_cache(maxsize=16)
def load(folder: Path, capitalises: bool, version: str) -> Rules:
    damage.check(folder)
    try:
        return Rules(
            adapter(list[Rule]).validate_json(lzma.decompress((folder / FILE).read_bytes())), capitalises
        )
    except (OSError, ValueError, lzma.LZMAError) as error:
        raise damage.damaged(folder, error) from error


@dataclass(frozen=True)
class RuleModel(TransferModel):
    card: RulesCard

    kind = "rules"
    title = "Rules"
    training = RulesTraining
    card_class = RulesCard
    instant = MappingProxyType({"pairs": INSTANT_PAIRS, "test_pairs": 0})
    needs_worker = False
    rank = 3

    def rewrite(self, requests: Sequence[Request], settings: Settings) -> list[Rewrite]:
        rules, rewrites = load(self.folder, self.card.capitalises, self.digest), []
        for request in requests:
            output, fired = rules.apply(request.text)
            rewrites.append(Rewrite(request.text, [output], reasons=[rule.reason() for rule in fired]))
        return rewrites

    def submit(self, request: Request, settings: Settings, owner: str = "") -> Ticket[Rewrite]:
        """It is answered before it is returned."""
        [rewrite] = self.rewrite([request], settings)
        rewrite.warnings.extend(self.language_warnings(request.text))
        ticket = Ticket[Rewrite](TicketState)
        ticket.update(TicketState(done=True, result=rewrite))
        return ticket
