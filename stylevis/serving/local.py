"""Orders answered in this process."""

from stylevis.models import PgstModel
from stylevis.serving import gpt2, pgst
from stylevis.serving.orders import Order, Ticket


def submit(order: Order, owner: str = "") -> Ticket:
    """Start a transfer. Those of different owners take turns."""
    return (pgst if isinstance(order.model, PgstModel) else gpt2).submit(order, owner)
