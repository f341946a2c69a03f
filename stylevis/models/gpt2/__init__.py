"""Style transfer by a fine-tuned causal language model, as in section 2.1 of the datasets paper."""
