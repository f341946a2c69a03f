"""A real Stanza model, a few seconds' training in size, laid out as Stanza's downloads are."""

import json

PROCESSORS = ("tokenize", "pos", "lemma", "depparse")


def train(sentences, folder):
    from stanza.models import lemmatizer, parser, tagger, tokenizer

    sentences = [rows for rows in sentences if len(rows) <= 25 and all(" " not in row[1] for row in rows)]
    (data := folder / "data").mkdir(parents=True)
    for name, part in (("train", sentences), ("dev", sentences[:20])):
        conllu = (
            "".join("\t".join([*row[:5], "_", *row[6:8], "_", "_"]) + "\n" for row in rows) + "\n"
            for rows in part
        )
        (data / f"{name}.conllu").write_text("".join(conllu), "utf-8")
        # A label for each character: 1 ends a token, and 2 a sentence.
        text = (" ".join(row[1] for row in rows) for rows in part)
        labels = ("0".join("0" * (len(row[1]) - 1) + "1" for row in rows)[:-1] + "2" for rows in part)
        (data / f"{name}.txt").write_text("\n\n".join(text), "utf-8")
        (data / f"{name}.labels").write_text("\n\n".join(labels), "utf-8")
    (data / "mwt.json").write_text("[]")

    def run(module, processor, options):
        (saved := folder / "en" / processor).mkdir(parents=True)
        options = (
            options.format(data=data) + f" --shorthand en_tiny --save_dir {saved} --save_name tiny.pt --cpu"
        )
        module.main(options.split())

    files = "--train_file {data}/train.conllu --eval_file {data}/dev.conllu"
    small = (
        f"{files} --lang en --no_pretrain --no_char --hidden_dim 32 --num_layers 1 --word_emb_dim 32 "
        "--dropout 0 --word_dropout 0.05 --lr 0.02"
    )
    run(
        tokenizer,
        "tokenize",
        "--txt_file {data}/train.txt --label_file {data}/train.labels --dev_txt_file {data}/dev.txt "
        "--dev_label_file {data}/dev.labels --dev_conll_gold {data}/dev.conllu --mwt_json_file {data}/mwt.json "
        "--conll_file {data}/out.conllu --lang en --steps 60 --eval_steps 60 --hidden_dim 16 "
        "--batch_size 16 --lr0 0.02",
    )
    run(
        tagger, "pos", f"{small} --max_steps 80 --eval_interval 80 --batch_size 50 --deep_biaff_hidden_dim 16"
    )
    run(lemmatizer, "lemma", f"{files} --output_file {{data}}/out.conllu --dict_only")
    run(
        parser,
        "depparse",
        f"{small} --max_steps 30 --eval_interval 30 --batch_size 400 --deep_biaff_hidden_dim 16",
    )
    english = {name: {"tiny": {}} for name in PROCESSORS}
    english |= {"lang_name": "English", "packages": {"default": dict.fromkeys(PROCESSORS, "tiny")}}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
