"""Text sample profiles of one imagined program, each of which saw only a part of it."""

import random
from dataclasses import dataclass, field

from .names import mangled_name


@dataclass
class Frame:
    name: str
    lines: list[tuple[str, list[str]]] = field(default_factory=list)
    inlinees: list[tuple[str, "Frame"]] = field(default_factory=list)


def location(line: int, discriminator: int) -> str:
    return f"{line}.{discriminator}" if discriminator else str(line)


class Program:
    def __init__(
        self, rng: random.Random, functions: int, contexts: bool = False, probes: bool = False
    ) -> None:
        self.rng = rng
        self.probes = probes
        self.names = [mangled_name(rng, n) for n in range(functions // (8 if contexts else 1) + 3)]
        self.checksums = {name: rng.getrandbits(48) + 1 for name in self.names}
        self.frames: dict[str, Frame] = {}
        if not contexts:
            self.frames = {name: self.frame(name, 3) for name in self.names[:functions]}
            return
        shapes = {name: self.frame(name, 0) for name in self.names}
        paths = [""]
        while len(self.frames) < functions:
            callers, leaf = rng.choice(paths), rng.choice(self.names)
            self.frames[f"[{callers}{leaf}]"] = shapes[leaf]
            if callers.count("@") < 4:
                paths.append(f"{callers}{leaf}:{self.locations(1)[0]} @ ")

    def locations(self, count: int) -> list[str]:
        rng = self.rng
        places = {(rng.randrange(60), rng.choice([0, 0, 0, 0, 1, 2, 512])) for _ in range(count)}
        return [location(*place) for place in sorted(places)]

    def frame(self, name: str, depth: int) -> Frame:
        rng, frame = self.rng, Frame(name)
        for place in self.locations(rng.randint(1, 14)):
            callees = rng.sample(self.names, rng.choice([1, 1, 1, 2, 3]) * (rng.random() < 0.15))
            frame.lines.append((place, callees))
        for place in self.locations(rng.randint(0, depth)):
            for callee in sorted(rng.sample(self.names, 1 + (rng.random() < 0.05))):
                frame.inlinees.append((place, self.frame(callee, depth - 1)))
        return frame

    def count(self) -> int:
        return int(self.rng.random() ** 6 * 100_000)

    def add_frame(self, out: list[str], frame: Frame, indent: str, seen: float) -> None:
        chance = self.rng.random
        for place, callees in frame.lines:
            if chance() < seen:
                calls = sorted((-self.count(), name) for name in callees)
                targets = "".join(f" {name}:{-count}" for count, name in calls)
                out.append(f"{indent}{place}: {self.count()}{targets}\n")
        for place, inlinee in frame.inlinees:
            if chance() < seen:
                out.append(f"{indent}{place}: {inlinee.name}:{self.count()}\n")
                self.add_frame(out, inlinee, indent + " ", seen)
        if self.probes:
            out.append(f"{indent}!CFGChecksum: {self.checksums[frame.name]}\n")

    def profile(self, functions_seen: float = 0.8, lines_seen: float = 0.9) -> str:
        keys = [key for key in self.frames if self.rng.random() < functions_seen]
        ranked = sorted((-10 * self.count(), key) for key in keys or list(self.frames)[:1])
        out: list[str] = []
        for total, key in ranked:
            out.append(f"{key}:{-total}:{self.count()}\n")
            self.add_frame(out, self.frames[key], " ", lines_seen)
        return "".join(out)
