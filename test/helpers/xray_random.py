"""Seeded random XRay logs whose calls nest properly, and in which threads never share a tsc."""

from xray_logs import Fdr, basic_header, basic_record

FREQUENCIES = [10**9, 2_601_000_000, 24_000_000, 1_234_567_891]


def calls(rng, count, functions, with_arguments):
    """(kind, function, arguments) of one thread, ending with an empty stack."""
    stack = []
    while count > 0 or stack:
        count -= 1
        if not stack or (count > 0 and rng.random() < 0.52 and len(stack) < 12):
            stack.append(rng.randint(1, functions))
            arguments = [rng.getrandbits(64)] if with_arguments and rng.random() < 0.1 else []
            yield 3 if arguments else 0, stack[-1], arguments
        else:
            yield rng.choice([1, 1, 1, 2]), stack.pop(), []


def threads(rng, size, with_arguments):
    """By thread, its (tsc, kind, function, arguments)."""
    count, functions = rng.randint(1, 5), rng.choice([3, 12, 40])
    result = {}
    for index in range(count):
        tsc, records = 8000 + index, []
        for call in calls(rng, rng.randint(2, size), functions, with_arguments):
            records.append((tsc, *call))
            tsc += 8 * rng.choice([0, 1, 5, rng.randrange(100_000)])
        result[100 + 7 * index] = records
    return result


def pieces(rng, by_thread, largest):
    """The threads' records in slices, interleaved as if flushed at different times."""
    left = {thread: list(records) for thread, records in by_thread.items()}
    while left:
        thread, size = rng.choice(list(left)), rng.randint(1, largest)
        yield thread, left[thread][:size]
        left[thread] = left[thread][size:]
        if not left[thread]:
            del left[thread]


def basic_log(rng, by_thread):
    parts = [basic_header(rng.randint(1, 3), rng.choice(FREQUENCIES))]
    for thread, records in pieces(rng, by_thread, 60):
        for tsc, kind, function, arguments in records:
            parts.append(basic_record(kind, function, tsc, thread, arguments, rng.randrange(4)))
    return b"".join(parts)


def fdr_log(rng, by_thread, with_events=False):
    """With at most a few buffers per thread, since llvm-xray misorders more."""
    log = Fdr(rng.randint(2, 5), rng.choice(FREQUENCIES))
    for thread, records in by_thread.items():
        cuts = sorted(rng.sample(range(len(records)), min(len(records), 2)))
        for index, (tsc, kind, function, arguments) in enumerate(records):
            if index == 0 or (index in cuts and tsc > records[index - 1][0]):
                log.buffer(thread, 1 + index, base := tsc)
            if rng.random() < 0.05:
                log.cpu(rng.randrange(200), base := tsc)
            elif rng.random() < 0.05:
                log.wrap(base := tsc)
            log.call(kind, function, tsc - base, *arguments)
            base = tsc
            if with_events and rng.random() < 0.05:
                text = rng.choice([b"hello", b"a: 'b'", b"\0\1\n", b"12", "é".encode(), b"\x7f"])
                log.custom(text, 0 if log.version == 5 else tsc, 3 * (log.version == 4))
    return log.encode()
