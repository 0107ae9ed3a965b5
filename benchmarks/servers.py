"""Start a server on loopback for the length of a test or a timing."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx2


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command: Sequence[object], ready_path: str) -> Iterator[tuple[str, subprocess.Popen]]:
    port = free_port()
    process = subprocess.Popen(
        [*map(str, command), "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server stopped"
            try:
                if httpx2.get(url + ready_path, trust_env=False).is_success:
                    break
            except httpx2.TransportError:
                pass
            time.sleep(0.02)
        yield url, process
    finally:
        process.kill()
        process.wait()
