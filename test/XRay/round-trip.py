# Any bytes in a payload survive YAML, and any tsc and frequency give the correctly rounded time.
# RUN: %python %s
import json
import random
from fractions import Fraction

from tools import assert_same, run
from xray_logs import Fdr, basic_header, basic_record

rng = random.Random(2)
PIECES = [bytes([byte]) for byte in range(256)] + 5 * [
    text.encode() for text in "é \x85 \u2028 \ufeff \uffff 😀 null ~ 0x1F 1e3 - ' : # ,".split(" ")
]
payloads = [b"".join(rng.choices(PIECES, k=rng.randint(1, 3))) for _ in range(3000)]
payloads = list(dict.fromkeys(payloads + PIECES + [b" x", b"x ", b"\tx", b"a  b", b"x" * 100_000]))
log = Fdr(5)
log.buffer(1, 1, 1)
for payload in payloads:
    log.custom(payload, 1)
text = run("xray-convert", "-f=yaml", "-", stdin=log.encode())
assert_same(run("xray-convert", "-f=yaml", "-", stdin=text), text, "payloads")
assert len({line.partition(b" data: ")[2] for line in text.split(b"\n")[8:-2]}) == len(payloads)

for version, decimals in (2, 3), (3, 4):
    for frequency in 1, 3, 10**9, 2 * 10**9, 2_601_000_000, rng.getrandbits(40), 2**64 - 1:
        ticks = [0, 2**64 - 1] + [rng.getrandbits(rng.randint(1, 64)) for _ in range(200)]
        # Neighbours share their first digits, up to where the last eight roll over.
        period = Fraction(frequency * 10**8, 10 ** (6 + decimals))
        ticks += [int(tsc // period * period) for tsc in ticks]
        ticks = sorted(near for tsc in ticks for near in range(tsc - 1, tsc + 3) if near >> 64 == 0)
        records = b"".join(basic_record(0, 1, tsc, 1) for tsc in ticks)
        data = basic_header(version, frequency) + records
        events = json.loads(run("xray-convert", "-f=trace_event", "-", stdin=data))["traceEvents"]
        units = [round(Fraction(tsc * 10 ** (6 + decimals), frequency)) for tsc in ticks]
        want = [f"{u // 10**decimals}.{u % 10**decimals:0{decimals}}" for u in units]
        assert [event["ts"] for event in events] == want, frequency
