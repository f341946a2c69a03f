"""A function for each thing that a user can do. `stylevis/__init__.py` exports them, and the commands call them."""
