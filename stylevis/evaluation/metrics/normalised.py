"""SARI, BLEU and chrF on normalised text. A table gains them where a system is typed unlike the references."""

from stylevis.evaluation.metrics.bleu import Bleu
from stylevis.evaluation.metrics.chrf import Chrf
from stylevis.evaluation.metrics.sari import Sari


class Normalised:
    summary = "A normalised score is taken with every text lower-cased and tokenised alike."


class NormalisedSari(Normalised, Sari):
    name = "sari_normalised"
    title = "SARI normalised"
    normalises = "sari"
    rank = 14


class NormalisedBleu(Normalised, Bleu):
    name = "bleu_normalised"
    title = "BLEU normalised"
    normalises = "bleu"
    rank = 31


class NormalisedChrf(Normalised, Chrf):
    name = "chrf_normalised"
    title = "chrF normalised"
    normalises = "chrf"
    rank = 33
