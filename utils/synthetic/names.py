"""Function names with the length and the shared prefixes of real C++ ones."""

import random

WORDS = (
    "buffer cache column decode entry filter graph handle index journal kernel layout matrix node "
    "packet query record schema stream table token update vector window"
).split()
PARAMETERS = [
    "v",
    "i",
    "PKcm",
    "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
    "St6vectorIiSaIiEE",
    "dPd",
    "RSt4pairIimEb",
]


def mangled_name(rng: random.Random, number: int) -> str:
    parts = [
        rng.choice(WORDS[:4]),
        rng.choice(WORDS).title() + rng.choice(WORDS).title(),
        f"{rng.choice(WORDS)}_{rng.choice(WORDS)}{number}",
    ]
    return "_ZN3app" + "".join(f"{len(p)}{p}" for p in parts) + "E" + rng.choice(PARAMETERS)
