"""Files in, a `Dataset` out: the readers, the catalogue of corpora and the user's store."""
