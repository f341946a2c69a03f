"""The terms that a newcomer may not know, each with one sentence for the pages and `--help`.

A feature group, a similarity measure and a metric carry their own sentence.
"""

TERMS = {
    "token": "A token is a word or a punctuation mark.",
    "split": "A model learns from the train rows, is tuned on dev, and is scored on test.",
    "edit": "An edit is one run of tokens that a pair replaces, drops or adds.",
    "coverage": "Coverage is the share of all edits that the hundred commonest make up.",
    "z": "A word's z says how surely one style uses it more; within ±2 it may be chance.",
    "classifier": "A classifier is a program that learns from examples to guess a text's style.",
    "accuracy": (
        "Balanced accuracy is the share of right guesses, with both styles counting equally, so chance is 50%."
    ),
    "ablation": (
        "An ablation lets a classifier see one feature group alone, to learn how much of the style that group carries."
    ),
    "ceiling": "The ceiling is the best accuracy possible, given that some pairs are the same on both sides.",
    "interval": "A 95% interval is the range in which a figure would probably lie on other rows of the same kind.",
    "distance": (
        "The Jensen-Shannon distance is 0 where a feature is spread alike on both sides, and 0.83 where the "
        "sides never meet."
    ),
    "noise_floor": "The noise floor is what chance could give: shuffling the sides passes it once in twenty times.",
    "embedding": (
        "An embedding is a list of numbers that a model gives a text, and that is alike for texts of like meaning."
    ),
    "umap": "UMAP lays points on a plane so that those that are alike stay near one another.",
    "leak": "A leak is a test or dev row that a model has already seen, which flatters its score.",
    "artifact": (
        "An artifact is a difference that comes from how the data was typed, such as its capitals, and not from style."
    ),
    "device": "One of auto, cpu, cuda and mps. By default STYLEVIS_DEVICE, or a GPU if one works.",
    "entanglement": "Entanglement is how far changing the style also changes what is said.",
    "consensus": "The consensus is the commonest answer among those who tagged a dataset.",
    "shift_cosine": (
        "The shift cosine is 1 where two datasets move the same features the same way, and −1 where they "
        "move them opposite ways."
    ),
    "system": "A system is anything that rewrites texts: a model here, or a file of outputs from elsewhere.",
    "reference": "A reference is a person's rewrite, which a system's output is compared with.",
    "baseline": "A baseline is a simple method that a system must beat to have shown anything.",
    "judge": "The judge is a classifier that says which style an output is in.",
    "p": "A difference is significant if its p is under 0.05: equal systems seldom differ so much on these rows.",
    "ngram": "An n-gram is a short run of words or letters.",
    "bootstrap": (
        "The bootstrap gives an interval from many random draws of the rows. Approximate randomisation gives p by "
        "swapping two systems' outputs at random, and Holm's correction raises it to allow for several comparisons."
    ),
    "gpt2": "GPT-2 is a small language model, here taught to rewrite by being shown pairs.",
    "lora": "LoRA trains a small adapter beside a model's weights, which is far quicker than training them all.",
    "bleu_og": (
        "BLEU-og is a model's BLEU when trained on its dataset alone, BLEU-mt is after training with others "
        "too, and %og is the second over the first."
    ),
    "decoding": (
        "Greedy decoding writes the likeliest word each time, a beam weighs whole sentences to find the "
        "best few, and sampling draws words at random."
    ),
    "pgst": (
        "PGST, from a paper on Persian gender style transfer, moves a text between two labels by swapping single words."
    ),
    "mode": (
        "Careful mode swaps in only synonyms that fit, while the method as published swaps more words and "
        "can change the meaning."
    ),
    "deck": "A deck is the set of texts that one team of three people rates.",
    "kappa": "Kappa is how far raters agree: 0 is what chance gives, and above 0.6 counts as substantial.",
    "signature": "A signature names the data, settings and version behind a figure; quote it when you cite one.",
}
