"""A result in, a Plotly figure out."""
