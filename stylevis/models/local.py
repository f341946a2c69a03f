"""Orders answered in this process."""

from stylevis.models import PgstModel
from stylevis.models import batching as pgst
from stylevis.models.gpt2 import server as gpt2
from stylevis.runtime.tickets import Order, Ticket


def submit(order: Order, owner: str = "") -> Ticket:
    """Start a transfer. Those of different owners take turns."""
    return (pgst if isinstance(order.model, PgstModel) else gpt2).submit(order, owner)
