"""Compares the engine and the plain export with `transformers`. transformers.test.ts runs this file."""

import importlib.util
import io
import json
import os
import re
import runpy
import subprocess
import tarfile
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pytest
import torch
from batchscope import Loader
from chat_data import ROWS, TEMPLATES, byte_level, marked, sentence_piece, unmarked
from transformers import AutoTokenizer

pytestmark = pytest.mark.filterwarnings("ignore")

VARIABLES = {"mood": None}
SUMS = [{"question": f"What is {at} + {'1 + ' * (at * 7 % 11)}1?", "answer": at, "share": at / 4} for at in range(41)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tokenizer for each style. The templates lie in each of the places where `save_pretrained` has put them."""
    root = tmp_path_factory.mktemp("chat")
    tokenizers = byte_level(), sentence_piece()
    for style, template in TEMPLATES.items():
        tokenizer = tokenizers[style not in ("qwen", "llama3")]
        tokenizer.chat_template = unmarked(template)
        if style in ("qwen", "llama2"):
            tokenizer.chat_template = {"default": unmarked(template), "marked": marked(template)}
        if style == "llama3":
            tokenizer.chat_template = {"default": unmarked(template), "tool_use": "Tools!" + unmarked(template)}
        tokenizer.init_kwargs["truncation_side"] = tokenizer.truncation_side = "left" if style == "mistral" else "right"
        tokenizer.save_pretrained(root / style, save_jinja_files=style not in ("llama2", "gemma"))
    for name, rows in {"chats": ROWS, "sums": SUMS}.items():
        (root / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return root


def both(folder, data, transforms, **settings):
    """The engine's loader and the plain export's, for one config."""
    path = data if "." in data else f"{data}.jsonl"
    config = {"version": 1, "dataset": {"path": path}, "workers": 0, "transforms": transforms, **settings}
    out = folder / os.environ["PYTEST_CURRENT_TEST"].split("::")[1].split()[0]
    (file := out.with_suffix(".json")).write_text(json.dumps(config))
    cli = [os.environ["BATCHSCOPE_NODE"], os.environ["BATCHSCOPE_CLI"]]
    subprocess.run([*cli, "export", file, "--to", "pytorch", "--out", out], check=True)
    specification = importlib.util.spec_from_file_location("loader", out / "loader.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return lambda **ranks: Loader(Path(out, "loader.json"), **ranks), module.make_loader


def same_batches(engine, plain):
    batches = []
    for ours, theirs in zip(engine, plain, strict=True):
        assert ours.keys() == theirs.keys()
        for name, value in ours.items():
            if torch.is_tensor(value):
                torch.testing.assert_close(theirs[name], value, rtol=0, atol=0, msg=name)
        batches.append(ours)
    return batches


def rows_of(batch, prefix=""):
    masks = batch[f"{prefix}attention_mask"].bool()
    return [
        (ids[mask].tolist(), labels[mask].tolist())
        for ids, labels, mask in zip(batch[f"{prefix}input_ids"], batch[f"{prefix}labels"], masks, strict=True)
    ]


def test_ids_and_assistant_masks_equal_transformers(folder):
    cases = {style: {"path": style} for style in TEMPLATES}
    cases |= {f"{style}_marked": {"path": style, "template": "marked"} for style in ("qwen", "llama2")}
    cases |= {"cut": {"path": "mistral", "maxLength": 20}, "all": {"path": "gemma", "trainOn": "all", "maxLength": 30}}
    cases |= {"last": {"path": "qwen", "trainOn": "completion"}}
    transforms = {
        name: [
            {"op": "template", "text": "{messages}"},
            {"op": "chatTemplate", "prefix": f"{name}_", "variables": VARIABLES, **options},
        ]
        for name, options in cases.items()
    }
    engine, plain = both(folder, "chats", transforms)
    with engine() as loader:
        [batch] = same_batches(loader, plain())
    for name, options in cases.items():
        tokenizer = AutoTokenizer.from_pretrained(folder / options["path"])
        pad = tokenizer.eos_token_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        padding = batch[f"{name}_attention_mask"] == 0
        assert set(batch[f"{name}_input_ids"][padding].tolist()) <= {pad}
        assert set(batch[f"{name}_labels"][padding].tolist()) <= {-100}
        for row, (ids, labels) in zip(ROWS, rows_of(batch, f"{name}_"), strict=True):
            given = {"conversation": row["messages"], "tools": row.get("tools"), **VARIABLES}
            limit = options.get("maxLength")
            expected = tokenizer.apply_chat_template(**given, truncation=bool(limit), max_length=limit)["input_ids"]
            assert ids == expected, (name, tokenizer.decode(ids), tokenizer.decode(expected))
            start = "Tools!" if name == "llama3" and "tools" in row else ""
            template = start + marked(TEMPLATES[options["path"]])
            whole = tokenizer.apply_chat_template(**given, chat_template=template, return_assistant_tokens_mask=True)
            mask = [1] * len(ids) if name == "all" else whole["assistant_masks"][-len(ids) :]
            if name == "last" and "01" in (bits := "".join(map(str, mask))):
                mask = [0] * bits.rindex("01") + mask[bits.rindex("01") :]
            assert labels == [token if trained else -100 for token, trained in zip(ids, mask, strict=True)], (name, row)


def test_columns_become_a_prompt_and_its_completion_in_buckets_padded_on_the_left(folder):
    parts = {"op": "template", "text": "{{Q}} {question} ({share})\nA:", "completion": " {answer}"}
    transforms = {
        "text": [parts, {"op": "tokenize", "path": "llama2"}],
        "chat": [{**parts, "system": "Add."}, {"op": "chatTemplate", "path": "qwen", "prefix": "chat_"}],
        "question": [{"op": "tokenize", "path": "qwen/tokenizer.json", "maxLength": 12}],
    }
    settings = {"collate": {"kind": "pad", "padSide": "left"}, "sampler": {"kind": "bucketed", "field": "input_ids"}}
    engine, plain = both(folder, "sums", transforms, batchSize=8, **settings)
    with engine() as loader:
        batches = same_batches(loader, plain())
    llama, qwen = (AutoTokenizer.from_pretrained(folder / name) for name in ("llama2", "qwen"))
    spans = sorted((min(batch["input_ids__lengths"]), max(batch["input_ids__lengths"])) for batch in batches[:-1])
    assert all(one[1] <= next_one[0] for one, next_one in pairwise(spans))
    for batch in batches:
        rows = [SUMS[index] for index in batch["__index__"]]
        texts = [(parts["text"].format(**row), parts["completion"].format(**row)) for row in rows]
        assert batch["attention_mask"][:, -1].all()
        for (prompt, completion), (ids, labels), (chat, _) in zip(
            texts, rows_of(batch), rows_of(batch, "chat_"), strict=True
        ):
            assert ids == [*llama(prompt + completion)["input_ids"], llama.eos_token_id]
            start = len(llama(prompt)["input_ids"])
            assert labels == [-100] * start + ids[start:]
            said = zip(("system", "user", "assistant"), ("Add.", prompt, completion), strict=True)
            assert (
                chat == qwen.apply_chat_template([{"role": role, "content": text} for role, text in said])["input_ids"]
            )
        questions = [row["question"] for row in rows]
        padded = qwen(questions, padding=True, padding_side="left", truncation=True, max_length=12)
        assert batch["question"].tolist() == padded["input_ids"]


def test_floats_stay_floats_in_mixed_ragged_and_nested_columns(folder):
    rows = [
        {"mixed": value, "ragged": [[value], [2.0, 3]], "nested": {"inner": value}}
        for value in (1.0, 1, "one", -0.0, 1e16, 0.5, True)
    ]
    (folder / "odd.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    text = "{mixed} {ragged.0.0} {ragged.1.0} {ragged.1.1} {nested.inner}"
    engine, plain = both(folder, "odd", {"made": [{"op": "template", "text": text}]}, cache="decoded")
    expected = ["{0} {0} 2.0 3 {0}".format(row["mixed"]) for row in rows]
    with engine() as loader:
        assert [batch["made"] for batch in (*loader, *loader, *plain())] == [expected] * 3


def test_bare_floats_stay_floats_in_json_members(folder):
    texts = ["1.0", "1", "-0.0", "0.5", "1e+16"]
    with tarfile.open(folder / "bare.tar", "w") as archive:
        for at, text in enumerate(texts):
            for extension in ("json", "txt"):
                member = tarfile.TarInfo(f"{at}.{extension}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    engine, plain = both(folder, "bare.tar", {"made": [{"op": "template", "text": "{json}"}]}, cache="encoded")
    with engine() as loader:
        assert [batch["made"] for batch in (*loader, *loader, *plain())] == [texts] * 3


def test_floats_stay_floats_in_unions(folder):
    members = [pa.array([1.0, 0, 0.5]), pa.array([0, 1, 0])]
    union = pa.UnionArray.from_sparse(pa.array([0, 1, 0], pa.int8()), members)
    listed, nested = pa.ListArray.from_arrays([0, 1, 2, 3], union), pa.StructArray.from_arrays([union], ["inner"])
    table = pa.table({"bare": union, "listed": listed, "nested": nested})
    with pa.ipc.new_file(folder / "unions.arrow", table.schema) as writer:
        writer.write_table(table)
    engine, plain = both(
        folder, "unions.arrow", {"made": [{"op": "template", "text": "{bare} {listed.0} {nested.inner}"}]}
    )
    with engine() as loader:
        assert [batch["made"] for batch in (*loader, *plain())] == [["1.0 1.0 1.0", "1 1 1", "0.5 0.5 0.5"]] * 2


def test_packed_rows_are_the_same_in_both_loaders_and_states_cross_over(folder):
    ops = [{"op": "template", "text": "{question} {answer}"}, {"op": "tokenize", "path": "llama2", "trainOn": "all"}]
    settings = {"collate": {"kind": "pack", "length": 96}, "sampler": {"kind": "shuffle"}, "batchSize": 2}
    engine, plain = both(folder, "sums", {"text": ops}, **settings)
    with engine(rank=1, world_size=3) as ours:
        theirs = plain(rank=1, world_size=3, num_workers=1)
        assert len(ours) == len(theirs) == len(same_batches(ours, theirs)) > 2
        next(iter(ours))
        next(iter(theirs))
        assert ours.state_dict() == theirs.state_dict()
        state = ours.state_dict()
        ours.load_state_dict(state)
        theirs.load_state_dict(state)
        assert len(same_batches(ours, theirs)) == len(ours) - 1
        with pytest.raises(Exception, match="packed into other rows"):
            theirs.load_state_dict(state | {"rows": "0"})


def test_the_example_learns(folder, capsys, monkeypatch):
    data = folder / "many.jsonl"
    data.write_text((folder / "sums.jsonl").read_text() * 4)
    monkeypatch.setattr("sys.argv", ["finetune.py", str(data), "--steps", "3"])
    runpy.run_path(Path(__file__).parents[4] / "examples/chat/finetune.py", run_name="__main__")
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", capsys.readouterr().out)]
    assert len(losses) == 3
    assert losses[2] < losses[0]
