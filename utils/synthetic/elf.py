"""ELF files that hold a text section and symbols, and no real code."""

import struct
from dataclasses import dataclass

LOCAL, GLOBAL, WEAK = 0, 1, 2
LABEL, FUNCTION = 0, 2


@dataclass
class Symbol:
    name: str
    address: int
    size: int
    binding: int = GLOBAL
    type: int = FUNCTION


def executable(symbols: list[Symbol], low: int, high: int) -> bytes:
    """An x86-64 executable whose text is [low, high)."""
    symbols = sorted(symbols, key=lambda symbol: symbol.binding != LOCAL)
    strings, table = bytearray(1), bytearray(24)
    for symbol in symbols:
        info = symbol.binding << 4 | symbol.type
        table += struct.pack("<IBBHQQ", len(strings), info, 0, 1, symbol.address, symbol.size)
        strings += symbol.name.encode() + b"\0"
    first_global = 1 + sum(symbol.binding == LOCAL for symbol in symbols)
    titles = b"\0.text\0.symtab\0.strtab\0.shstrtab\0"
    # title, type, flags, address, content, link, info, entry size
    sections = [
        (b".text", 1, 6, low, bytes(high - low), 0, 0, 0),
        (b".symtab", 2, 0, 0, bytes(table), 3, first_global, 24),
        (b".strtab", 3, 0, 0, bytes(strings), 0, 0, 0),
        (b".shstrtab", 3, 0, 0, titles, 0, 0, 0),
    ]
    body, headers = bytearray(), bytearray(64)
    for title, kind, flags, address, content, link, info, entry_size in sections:
        place = (titles.index(title), kind, flags, address, 64 + len(body), len(content))
        headers += struct.pack("<IIQQQQIIQQ", *place, link, info, 1, entry_size)
        body += content + bytes(-len(content) % 8)
    header = b"\x7fELF\2\1\1" + bytes(9)
    header += struct.pack("<HHIQQQIHHHHHH", 2, 62, 1, low, 0, 64 + len(body), 0, 64, 0, 0, 64, 5, 4)
    return header + body + headers
