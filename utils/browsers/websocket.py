"""As much of a WebSocket client as a browser on this machine needs."""

import socket
import struct

from .browser import SILENT_SECONDS


class WebSocket:
    def __init__(self, port: int, path: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), SILENT_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = self.socket.makefile("rb")
        request = [
            f"GET {path} HTTP/1.1",
            f"Host: 127.0.0.1:{port}",
            "Upgrade: websocket",
            "Connection: Upgrade",
            f"Sec-WebSocket-Key: {'A' * 22}==",
            "Sec-WebSocket-Version: 13",
        ]
        self.socket.sendall("\r\n".join([*request, "", ""]).encode())
        if b" 101 " not in (status := self.replies.readline()):
            raise RuntimeError(f"the browser answered {status!r}")
        while self.replies.readline().strip():
            pass

    def send(self, text: bytes) -> None:
        if len(text) < 126:
            size = struct.pack(">B", 0x80 | len(text))
        elif len(text) < 1 << 16:
            size = struct.pack(">BH", 0xFE, len(text))
        else:
            size = struct.pack(">BQ", 0xFF, len(text))
        # A client has to mask its text, and Firefox takes a mask of zeros for none.
        self.socket.sendall(b"\x81" + size + b"\1" * 4 + bytes(byte ^ 1 for byte in text))

    def receive(self) -> bytes:
        text, is_whole = b"", False
        while not is_whole:
            head = self.replies.read(2)
            if len(head) < 2 or head[0] & 0xF == 8:
                raise RuntimeError("the browser has gone")
            is_whole, size = head[0] >= 0x80, head[1]
            if size >= 126:
                size = int.from_bytes(self.replies.read(2 if size == 126 else 8), "big")
            text += self.replies.read(size)
        return text
