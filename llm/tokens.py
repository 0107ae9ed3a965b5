"""Text as tokens."""

import llama_cpp

Tokens = tuple[int, ...]


def tokenise(vocabulary: llama_cpp.llama_vocab_p, text: str, *, special: bool = False, framed: bool = False) -> Tokens:
    """`special` reads control tokens in the text, and `framed` adds those that the model wants around it."""
    data = text.encode(errors="replace")
    buffer = (llama_cpp.llama_token * (3 * len(data) + 8))()  # SentencePiece may spell a space as three bytes.
    count = llama_cpp.llama_tokenize(vocabulary, data, len(data), buffer, len(buffer), framed, special)
    return tuple(buffer[:count])


def common_length(first: Tokens, second: Tokens) -> int:
    low, high = 0, min(len(first), len(second))
    if first[:high] == second[:high]:
        return high
    while high - low > 1:  # Bisection compares in C, where a scan would in Python.
        middle = (low + high) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle)
    return low
