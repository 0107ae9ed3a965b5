"""Turn a safetensors folder of the Llama or BERT family into a quantised GGUF file, without torch."""

import ctypes
import json
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal

from .interrupts import interrupts_held
from .model import ModelError
from .names import vet_quantisation, weights_among
from .native import last_error, start

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "mistral": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
FLOATS = ("F32", "F16", "BF16")


def convert(folder: Path, scratch: Path, quantisation: str) -> Path:
    """Write the model in `folder` into `scratch`, and return the file."""
    vet_quantisation(quantisation)
    full, quantised = scratch / "full.gguf", scratch / "quantised.gguf"
    try:
        _write(folder, full)
    except (FileNotFoundError, KeyError, ValueError) as error:
        raise ModelError(f"{folder.name} is not a whole safetensors model: {error}") from error
    start()
    parameters = llama_cpp.llama_model_quantize_default_params()
    parameters.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantisation.upper()}")
    with interrupts_held():
        failed = llama_cpp.llama_model_quantize(bytes(full), bytes(quantised), ctypes.byref(parameters))  # type: ignore
    if failed:
        raise ModelError(f"Cannot quantise {folder.name}: {last_error()}")
    return quantised


def _write(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("model_type") == "bert":
        return _write_encoder(folder, target, config)
    if not (architecture := ARCHITECTURES.get(config.get("model_type"))):
        raise ModelError(f"Only Llama-family weights convert, not {config.get('model_type')!r}; use a GGUF file.")
    heads = config["num_attention_heads"]
    key_heads = config.get("num_key_value_heads") or heads
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    _add_sizes(writer, config)
    writer.add_head_count_kv(key_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_rope(writer, config, head_size)
    _add_tokenizer(writer, folder, config["vocab_size"], architecture)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, tensor in _tensors(folder):
        if name.endswith("rotary_emb.inv_freq"):
            continue
        if not (new_name := names.get_name(name, try_suffixes=(".weight", ".bias"))):
            raise ValueError(f"unknown tensor {name}")
        values = _floats(tensor)
        if count := {"attn_q": heads, "attn_k": key_heads}.get(new_name.split(".")[-2]):
            # llama.cpp rotates neighbouring values of a head, where transformers rotates its two halves.
            values = values.reshape(count, 2, head_size // 2, -1).swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(new_name, values.astype(np.float16 if values.ndim > 1 else np.float32))
    _finish(writer)


def _write_encoder(folder: Path, target: Path, config: dict[str, Any]) -> None:
    writer = gguf.GGUFWriter(target, "bert", use_temp_file=True)
    _add_sizes(writer, config)
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_token_type_count(config["type_vocab_size"])
    numbers = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    pieces = sorted(numbers, key=numbers.get)
    is_control = [piece.startswith("[") and len(piece) > 2 for piece in pieces]
    writer.add_tokenizer_model("bert")
    # llama.cpp marks the pieces that begin a word, where BERT marks those that continue one.
    writer.add_token_list(
        [
            one if control else one[2:] if one.startswith("##") else f"▁{one}"
            for one, control in zip(pieces, is_control, strict=True)
        ]
    )
    writer.add_token_types([gguf.TokenType.CONTROL if control else gguf.TokenType.NORMAL for control in is_control])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for name, tensor in _tensors(folder):
        if not name.startswith("pooler.") and (new_name := names.get_name(name, try_suffixes=(".weight", ".bias"))):
            writer.add_tensor(new_name, _floats(tensor).astype(np.float32))
    _finish(writer)


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])


def _finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _tensors(folder: Path) -> list[tuple[str, LocalTensor]]:
    files = weights_among([file.name for file in folder.iterdir()])
    tensors = {name: one for file in files for name, one in SafetensorsLocal(folder / file).tensors.items()}
    if not tensors:
        raise ValueError("it has no model.safetensors")
    if packed := {one.dtype for name, one in tensors.items() if name.endswith("weight")}.difference(FLOATS):
        raise ModelError(f"{folder.name} is already quantised, to {min(packed)}; use its full weights or a GGUF file.")
    return sorted(tensors.items())


def _floats(tensor: LocalTensor) -> np.ndarray:
    kind = gguf.GGMLQuantizationType[tensor.dtype]
    return gguf.dequantize(np.asarray(tensor.mmap_bytes()), kind).reshape(tensor.shape)


def _add_rope(writer: gguf.GGUFWriter, config: dict[str, Any], head_size: int) -> None:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    base = rope.get("rope_theta") or config.get("rope_theta", 10_000.0)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(base)
    kind = rope.get("rope_type") or rope.get("type", "default")
    if kind == "llama3":
        # Slow rotations are slowed by the factor, fast ones are kept, and those between are blended.
        turns = rope["original_max_position_embeddings"] * base ** -(np.arange(0, head_size, 2) / head_size) / 2 / np.pi
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
        writer.add_tensor("rope_freqs.weight", (1 / (kept + (1 - kept) / rope["factor"])).astype(np.float32))
    elif kind != "default":
        raise ModelError(f"Weights with {kind!r} rope scaling do not convert; use a GGUF file.")


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int, architecture: gguf.MODEL_ARCH) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens, kinds = [f"[PAD{number}]" for number in range(size)], [gguf.TokenType.UNUSED] * size
    sentencepiece = tokenizer["model"].get("byte_fallback", False)
    for text, number in tokenizer["model"]["vocab"].items():
        is_byte = sentencepiece and len(text) == 6 and text.startswith("<0x")
        tokens[number], kinds[number] = text, gguf.TokenType.BYTE if is_byte else gguf.TokenType.NORMAL
    for added in (one for one in tokenizer["added_tokens"] if one["id"] < size):  # The others have no weights.
        tokens[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("llama" if sentencepiece else "gpt2")
    if sentencepiece:
        writer.add_token_scores([-float(number) for number in range(size)])  # Earlier pieces merge first.
    elif architecture == gguf.MODEL_ARCH.SMOLLM3:
        writer.add_tokenizer_pre("smaug-bpe")  # It splits as Llama 3 does, but wants no token before the text.
    else:
        writer.add_tokenizer_pre(_word_splitting(json.dumps(tokenizer["pre_tokenizer"])))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=not sentencepiece, n_vocab=size).add_to_gguf(writer, quiet=True)


def _word_splitting(pre_tokenizer: str) -> str:
    """llama.cpp's name for the way that a tokenizer splits text before merging."""
    if '"individual_digits": true' in pre_tokenizer:
        return "smollm"
    if "p{N}{1,3}" in pre_tokenizer:
        return "llama-bpe"
    if '"Split"' not in pre_tokenizer:
        return "gpt-2"
    raise ModelError("This model's tokenizer does not convert; use a GGUF file.")
