"""Small datasets of every format, written with the usual Python libraries."""

import gzip
import io
import json
import struct
import tarfile
import wave
from datetime import date, datetime, timezone
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image
from safetensors.torch import save
from tokenizers import Tokenizer, models, pre_tokenizers, processors

HOSTILE_NAME = 'a"""\'\\ {x}\n#\u202e😀'
WORDS = ["[UNK]", "[CLS]", "[SEP]", "one", "two", "three"]


def picture(seed, mode="RGB", **options):
    noise = np.random.default_rng(seed).integers(0, 256, (5, 6, 3), dtype=np.uint8)
    image = Image.fromarray(noise).resize((40 + seed % 7, 48 - seed % 5), Image.Resampling.BICUBIC)
    if mode == "I;16":
        image = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 251)
    return written(lambda out: image.convert(mode).save(out, **{"format": "PNG", **options}))


def clip(seed, width):
    def write(out):
        with wave.open(out, "wb") as sound:
            sound.setparams((2, width, 8000, 0, "NONE", ""))
            sound.writeframes(np.random.default_rng(seed).bytes(2 * width * (20 + seed)))

    return written(write)


def written(write):
    out = io.BytesIO()
    write(out)
    return out.getvalue()


def npy(array):
    return written(lambda out: np.save(out, array))


def tar(members):
    def write(out):
        with tarfile.open(fileobj=out, mode="w") as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

    return written(write)


def photos():
    exif = Image.Exif()
    exif[0x0112] = 6
    files = {
        f"{split}/{name}/{number}.png": picture(number + 11 * label)
        for split, count in (("train", 5), ("val", 2))
        for label, name in enumerate(["cat", "cat-2", HOSTILE_NAME])
        for number in range(8, 8 + count)
    }
    return files | {
        "train/cat/inner/grey.PNG": picture(1, "I;16"),
        "train/cat/palette.png": picture(2, "P"),
        "train/cat/turned.jpg": picture(3, format="JPEG", exif=exif),
        "train/cat/._9.png": b"attributes",
        "train/.ipynb_checkpoints/1.png": picture(4),
        "train/cat/notes.txt": b"",
        "test/1.png": picture(5),
    }


def shards():
    def members(numbers):
        for number in numbers:
            yield f"set.1/{number}.png", picture(number)
            yield f"set.1/{number}.mask.png", picture(number, "P")
            yield f"set.1/{number}.cls", b"%d\n" % (number % 3)
            yield f"set.1/{number}.txt", "é".encode() * number
            yield f"set.1/{number}.json", json.dumps({"boxes": [number, None]}).encode()
            yield f"set.1/{number}.npy", npy(np.arange(number, number + 3, dtype=">f4"))
            yield f"set.1/{number}.bin", bytes([number])

    return {"part-0.tar": tar(dict(members(range(1, 6)))), "part-1.tar.gz": gzip.compress(tar(dict(members([7, 6]))))}


def arrow_table():
    labels = {"info": {"features": {"label": {"names": ["zebra", "ant"], "_type": "ClassLabel"}}}}
    labels["info"]["features"]["image"] = {"_type": "Image"}
    rows = [
        {
            "image": {"bytes": picture(number), "path": None},
            "label": number % 2,
            "ids": list(range(number)),
            "score": None if number == 3 else number / 7,
            "price": Decimal(number) / 4,
            "day": date(2020, 1, number),
            "moment": datetime(2020, 1, 1, number, tzinfo=timezone.utc),
            "nested": {"name": str(number)},
        }
        for number in range(1, 10)
    ]
    return pa.Table.from_pylist(rows, metadata={"huggingface": json.dumps(labels)})


def nested_table(out):
    moment = datetime(2021, 3, 4, 5, 6, 7, 890000)
    columns = {
        "map": pa.array([[("a", [(1, True)])], []], pa.map_(pa.string(), pa.map_(pa.int32(), pa.bool_()))),
        "struct": [{"at": moment, "price": Decimal("1.50"), "days": [moment.date()], "far": 1.2345678901234567e19}] * 2,
        "coded": pa.array([moment, None]).dictionary_encode(),
        "distant": pa.array([-800_000, 3_000_000], pa.date32()),
        "waits": pa.array([[1], [2]], pa.list_(pa.duration("s"))),
        "interval": [pa.MonthDayNano([1, 2, 3]), None],
    }
    table = pa.table(columns)
    with pa.ipc.new_file(out, table.schema) as writer:
        writer.write_table(table)


def awkward_lines():
    """Each row after the first two has one value that its field cannot take."""
    good = {"boxes": [[1.5, 2]], "level": 3, "levels": [1.0], "rate": 1e-5, "size": 1e16, "whole": 1.5, "count": 1}
    changes = [{}, {"boxes": [], "rate": 1e-7, "count": None}]
    changes += [{"level": -1}, {"levels": [1.5]}, {"boxes": None}, {"whole": None}]
    return "\n".join(json.dumps(good | change | {"text": "\uff5e\u2460"}, ensure_ascii=False) for change in changes)


def arrow_stream(out):
    table = arrow_table()
    with pa.ipc.new_stream(out, table.schema) as writer:
        writer.write_table(table, max_chunksize=4)


def tokenizer():
    built = Tokenizer(models.WordPiece({word: number for number, word in enumerate(WORDS)}, unk_token="[UNK]"))
    built.pre_tokenizer = pre_tokenizers.Whitespace()
    built.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 1), ("[SEP]", 2)])
    return built.to_str().encode()


def json_lines(rows):
    return "\n".join(map(json.dumps, rows)).encode()


def all_files():
    pixels = np.random.default_rng(0).integers(0, 256, (23, 12, 14), dtype=np.uint8)
    labels = np.arange(23) % 5 // 2
    sheet = (
        "Measurements\r\n\r\nkind;mass;count;ok;note\r\n"
        'ant; 1.234,5 ;1;true;" a;""b""\r\nc "\r\n;;;;\r\nbee;NA;;false; null \r\nant;−0,25;9007199254740993;TRUE;\r\n'
    )
    lines = [{"text": "one two three " * (n * 5 % 7) + "x", "label": "ab"[n % 2], "meta": {"n": n}} for n in range(21)]
    captions = [
        {"file_name": f"in/{n}.png", "mask_file_name": f"masks/{n}.png", "label": "yx"[n % 2], "text": f"n{n}"}
        for n in (3, 1, 2)
    ]
    groups = {
        "photos": photos(),
        "broken": {"a/1.png": picture(1), "a/2.png": picture(2)[:90], "b/3.png": picture(3), "b/4.png": picture(4)},
        "scans": {"1.png": picture(1), "2.tif": picture(2, "F", format="TIFF")},
        # The odd one lies past the samples that exporting tries.
        "mixed": {"0.tar": tar({f"{n:02}.npy": npy(np.zeros(2, "int32" if n < 16 else "float32")) for n in range(17)})},
        "clips": {f"{'no' if width % 2 else 'yes'}/{width}.wav": clip(width, width) for width in (1, 2, 3, 4)},
        "captioned": {"metadata.jsonl": json_lines(captions)}
        | {f"in/{n}.png": picture(n) for n in (1, 2, 3)}
        | {f"masks/{n}.png": picture(n, "P") for n in (1, 2, 3)},
        "sorted": {"metadata.csv": b"file_name,age\ntrain/b/1.png,4\ntest/a/2.png,5\ntrain/a/3.png,6\n"}
        | {"train/b/1.png": picture(1), "test/a/2.png": picture(2), "train/a/3.png": picture(3)},
        "named": {"rows.csv": b"id,label,tags\n1.50,b,x y\n2,a,\n"}
        | {"in/b/1.50.png": picture(1), "in/a/2.png": picture(2)},
        "hive": {f"year={n}/part.parquet": written(lambda out: pq.write_table(arrow_table(), out)) for n in (1, 2)},
        "shards": shards(),
        "idx": {
            "train-images-idx3-ubyte.gz": gzip.compress(struct.pack(">4I", 0x803, *pixels.shape) + pixels.tobytes()),
            "train-labels-idx1-ubyte": struct.pack(">2I", 0x801, 23) + labels.astype(np.uint8).tobytes(),
        },
        "npy": {"x.npy": npy(np.asfortranarray(pixels.astype(">f4"))), "y.npy": npy(labels)},
        ".": {
            "photos.tar": tar({f"photos/{name}/{n}.png": picture(n) for name in "ba" for n in (2, 1)}),
            "arrays.npz": written(lambda out: np.savez(out, x=pixels, y=labels, name=labels.astype(str))),
            "keras.npz": written(
                lambda out: np.savez(out, x_train=pixels, y_train=labels, x_test=pixels, y_test=labels)
            ),
            "arrays.safetensors": save({"x": torch.from_numpy(pixels).bfloat16(), "y": torch.from_numpy(labels)}),
            "sheet.csv": sheet.encode("utf-16"),
            "lines.jsonl.gz": gzip.compress(json_lines(lines)),
            "table.parquet": written(lambda out: pq.write_table(arrow_table(), out, row_group_size=2)),
            "table.arrow": written(arrow_stream),
            "nested.arrow": written(nested_table),
            "awkward.jsonl": awkward_lines().encode("cp932"),
            "repeated.parquet": written(lambda out: pq.write_table(pa.table([[1], [2]], names=["a", "a"]), out)),
            "spark.parquet": written(
                lambda out: pq.write_table(arrow_table(), out, use_deprecated_int96_timestamps=True)
            ),
            "tokenizer.json": tokenizer(),
        },
    }
    return {f"{folder}/{name}": content for folder, files in groups.items() for name, content in files.items()}
