"""One server for a room full of people: who may come in, what each may do, and getting ready for them."""
