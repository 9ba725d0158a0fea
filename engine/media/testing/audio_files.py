"""Writes clips with libsndfile into FOLDER/clips, each with what libsndfile reads from it in FOLDER/read."""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import soundfile

root = Path(sys.argv[1])
random = np.random.default_rng(0)


def write(name, rate, channels, subtype, frames=9001, **options):
    times = np.arange(frames)[:, None] / rate
    sound = 0.5 * np.sin(2 * np.pi * times * (300 + 170 * np.arange(channels))) + random.normal(0, 0.05, times.shape)
    if name.endswith("flac"):
        sound[-2000:] = random.uniform(-1, 1, sound[-2000:].shape)
        sound[-2:] = [[1], [-1]][-frames:]
    file = root / "clips" / name
    soundfile.write(file, sound, rate, subtype, format="OGG" if subtype == "OPUS" else None, **options)
    read, rate = soundfile.read(file, dtype="float32", always_2d=True)
    read.T.tofile(root / "read" / name)
    return name, {"sampleRate": rate, "shape": read.T.shape}


(root / "clips").mkdir()
(root / "read").mkdir()
facts = dict(
    [
        write("8.flac", 8000, 1, "PCM_S8"),
        write("16.flac", 16000, 1, "PCM_16"),
        write("short-blocks.flac", 16000, 1, "PCM_16", compression_level=0),
        write("24.flac", 44100, 2, "PCM_24"),
        write("six.flac", 11025, 6, "PCM_16"),
        write("one.flac", 16000, 1, "PCM_16", frames=1),
        write("8k.mp3", 8000, 1, "MPEG_LAYER_III"),
        write("16k.mp3", 16000, 1, "MPEG_LAYER_III"),
        write("stereo.mp3", 44100, 2, "MPEG_LAYER_III"),
        write("constant.mp3", 48000, 1, "MPEG_LAYER_III", bitrate_mode="CONSTANT", compression_level=0.5),
        write("16k.ogg", 16000, 1, "VORBIS", frames=50001),
        write("brief.ogg", 16000, 1, "VORBIS", frames=2000),
        write("stereo.ogg", 44100, 2, "VORBIS"),
        write("16k.opus", 16000, 1, "OPUS", frames=50001),
        write("stereo.opus", 48000, 2, "OPUS"),
        write("six.opus", 24000, 6, "OPUS"),
    ]
)
cells = [
    {"bytes": (root / "clips" / name).read_bytes(), "path": name} for name in ("16.flac", "16k.mp3", "stereo.opus")
]
table = pa.table({"audio": cells})
pq.write_table(table, root / "bare.parquet")
features = {"info": {"features": {"audio": {"_type": "Audio", "sampling_rate": 8000}}}}
pq.write_table(table.replace_schema_metadata({"huggingface": json.dumps(features)}), root / "hub.parquet")
print(json.dumps(facts))
