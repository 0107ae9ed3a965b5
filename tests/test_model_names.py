"""Names as people paste them, the files taken for them, and folders that hold more than the model."""

import json
import shutil
from random import Random

import numpy as np
import pytest

from planloom import llm
from planloom.llm import Ask, Message, ModelError, Prompt, store
from planloom.llm.names import files_to_fetch, hub_name, is_server

ITALY = Ask(Prompt((Message("user", "The capital of Italy?"),), "It is"), (" Paris.", " Rome."))
SPLIT = [f"Q6_K/m-Q6_K-0000{part}-of-00002.gguf" for part in (1, 2)]
LISTING = [
    *("README.md", "mtp-m-Q8_0.gguf", "eagle3-m-Q8_0.gguf", "dflash-m-Q8_0.gguf", "mmproj-Q8_0.gguf", "imatrix.gguf"),
    *("m-BF16.gguf", "m-F16.gguf", "m-UD-Q4_K_XL.gguf", "m-UD-Q2_K.gguf", "m-Q2_K.gguf", "m.q8_0.gguf", *SPLIT),
]


@pytest.mark.parametrize(
    ("pasted", "meant"),
    [
        ("hf.co/ada/m-GGUF:UD-Q4_K_XL", "ada/m-GGUF:UD-Q4_K_XL"),
        ("huggingface.co/ada/m-1.5B:latest", "ada/m-1.5B"),
        ("https://hf.co/ada/m/tree/main", "ada/m"),
        ("https://huggingface.co/ada/m/resolve/main/sub/m-Q2_K.gguf?download=true", "ada/m:m-Q2_K.gguf"),
    ],
)
def test_a_pasted_name(pasted, meant):
    assert str(hub_name(pasted)) == meant and not is_server(pasted)


@pytest.mark.parametrize(
    ("tag", "files"),
    [
        (None, ["m.q8_0.gguf"]),
        ("F16", ["m-F16.gguf"]),
        ("ud-q4_k_xl", ["m-UD-Q4_K_XL.gguf"]),
        ("Q2_K", ["m-Q2_K.gguf"]),
        ("Q6_K", SPLIT),
        ("m-Q6_K-00002-of-00002.gguf", SPLIT),
    ],
)
def test_the_files_taken_from_a_repository(tag, files):
    assert files_to_fetch(LISTING, tag) == files


def test_what_is_not_a_whole_model_is_never_taken():
    for listing, tag, cause in (
        (LISTING, "Q3_K", "m-F16"),
        (LISTING[:6], None, "no GGUF"),
        (SPLIT[:1], None, "1 of the 2"),
    ):
        with pytest.raises(ModelError, match=cause):
            files_to_fetch(listing, tag)
    stray = ["config.json", "consolidated.safetensors", "model.safetensors", "onnx/model.onnx"]
    assert files_to_fetch(stray, None) == ["config.json", "model.safetensors"]


def test_a_split_model_is_fetched_loaded_and_removed(model, tmp_path, monkeypatch):
    import gguf

    reader = gguf.GGUFReader(llm.fetch(llm.DEFAULT_MODEL))
    writer = gguf.GGUFWriter(tmp_path / "m-Q8_0.gguf", "llama", split_max_tensors=200)
    for name, field in reader.fields.items():
        if not name.startswith(("GGUF.", "general.architecture")):
            writer.add_key_value(name, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    parts = sorted(file.name for file in tmp_path.iterdir())
    assert len(parts) == 2 and llm.fetch(tmp_path / parts[1]) == llm.fetch(tmp_path) == tmp_path / parts[0]
    monkeypatch.setenv("PLANLOOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: parts)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda _, file, local_dir: shutil.copy(tmp_path / file, local_dir)
    )
    assert llm.load("hf.co/ada/m").choose([ITALY], Random(0)) == [1] and list(llm.cached_models()) == ["ada/m"]
    llm.remove("ada/m")
    assert not llm.cached_models()


def write_weights(file, **tensors):
    header, data = {}, b""
    for name, (values, kind) in tensors.items():
        header[name] = {"dtype": kind, "shape": values.shape, "data_offsets": [len(data), len(data) + values.nbytes]}
        data += values.tobytes()
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)


def test_stray_files_and_tokens_are_left_out_and_packed_weights_are_refused(model, tmp_path, monkeypatch):
    folder = shutil.copytree(store.weights_folder(llm.DEFAULT_MODEL), tmp_path / "weights")
    monkeypatch.setenv("PLANLOOM_CACHE", str(tmp_path))
    write_weights(folder / "consolidated.safetensors", other=(np.ones(4, np.float32), "F32"))
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokenizer["added_tokens"].append({"id": 60_000, "content": "<pad>", "special": True})
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    assert llm.load(folder).choose([ITALY], Random(0)) == [1]
    write_weights(folder / "model.safetensors", **{"lm_head.weight": (np.ones(4, np.int8), "I8")})
    with pytest.raises(ModelError, match="already quantised, to I8"):
        llm.fetch(folder)
