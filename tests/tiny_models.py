"""GGUF models of a few kilobytes with random weights, one for each kind of cache that llama.cpp keeps."""

import gguf
import numpy as np

WIDTH, WINDOW = 32, 24
TURNS = (
    "{% for m in messages %}<turn>{{ m.role }}\n{{ m.content | trim }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)
PIECES = ["▁", *"abcdefghijklmnopqrstuvwxyz", "▁a", "th", "▁th", "▁the", "er", "us", "user", "▁user"]
ATTENTION = {f"attn_{part}.weight": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")}
FORWARD = {f"ffn_{part}.weight": (WIDTH, WIDTH) for part in ("gate", "up", "down")} | {"ffn_norm.weight": ()}
HEAD_NORMS = {"attn_q_norm.weight": (), "attn_k_norm.weight": ()}
CONVOLUTION = {
    "shortconv.conv.weight": (WIDTH, 3),
    "shortconv.in_proj.weight": (3 * WIDTH, WIDTH),
    "shortconv.out_proj.weight": (WIDTH, WIDTH),
}
STATE_SPACE = {
    "ssm_in.weight": (4 * WIDTH, WIDTH),
    "ssm_conv1d.weight": (2 * WIDTH, 4),
    "ssm_conv1d.bias": (2 * WIDTH,),
    "ssm_x.weight": (4 + 2 * 16, 2 * WIDTH),
    "ssm_dt.weight": (2 * WIDTH, 4),
    "ssm_dt.bias": (2 * WIDTH,),
    "ssm_a": (2 * WIDTH, 16),
    "ssm_d": (2 * WIDTH,),
    "ssm_out.weight": (WIDTH, 2 * WIDTH),
}
LAYERS = {
    "llama": [ATTENTION | FORWARD] * 2,
    "gemma3": [ATTENTION | FORWARD | HEAD_NORMS | {"post_attention_norm.weight": (), "post_ffw_norm.weight": ()}] * 2,
    "lfm2": [CONVOLUTION | FORWARD, ATTENTION | FORWARD | HEAD_NORMS],
    "mamba": [STATE_SPACE] * 2,
}


def write_model(file, architecture="llama", template=TURNS):
    """Its tokenizer is SentencePiece, which puts a space before each piece of text that it is given."""
    writer, random = gguf.GGUFWriter(file, architecture), np.random.default_rng(0)
    tokens = ["<unk>", "<s>", "</s>", "<turn>", *(f"<0x{byte:02X}>" for byte in range(256)), *PIECES]
    kinds = gguf.TokenType
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([float(len(token)) for token in tokens])
    writer.add_token_types([kinds.UNKNOWN, *[kinds.CONTROL] * 3, *[kinds.BYTE] * 256, *[kinds.NORMAL] * len(PIECES)])
    writer.add_chat_template(template)
    sizes = {"block_count": 2, "context_length": 8192, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
    sizes |= {"attention.head_count": 1, "attention.key_length": WIDTH, "attention.value_length": WIDTH}
    sizes |= {
        "gemma3": {"attention.sliding_window": WINDOW},
        "lfm2": {"shortconv.l_cache": 3},
        "mamba": {"ssm.conv_kernel": 4, "ssm.inner_size": 2 * WIDTH, "ssm.state_size": 16, "ssm.time_step_rank": 4},
    }.get(architecture, {})
    for key, size in sizes.items():
        writer.add_uint32(f"{architecture}.{key}", size)
    writer.add_head_count_kv([0, 1] if architecture == "lfm2" else 1)
    writer.add_layer_norm_rms_eps(1e-5)
    shapes = {"token_embd.weight": (len(tokens), WIDTH)}
    shapes["token_embd_norm.weight" if architecture == "lfm2" else "output_norm.weight"] = ()
    for number, layer in enumerate(LAYERS[architecture]):
        shapes |= {f"blk.{number}.{name}": shape for name, shape in (layer | {"attn_norm.weight": ()}).items()}
    for name, shape in shapes.items():
        values = random.normal(0, 0.25, shape) if shape else np.ones(WIDTH)
        writer.add_tensor(name, (-abs(values) if name.endswith("ssm_a") else values).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return file
