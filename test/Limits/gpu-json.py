# The limits on the JSON of PyTorch and rocprofv3, from both sides.
# RUN: rm -rf %t && mkdir %t && cd %t && %cap-memory
# RUN: env PYTHONPATH=$PYTHONPATH:%S/Inputs %python %s && rm -r %t
from limits import MB, refused, works, write

KERNEL = b'{"ph":"X","cat":"kernel","name":"k","ts":1,"dur":1,"args":{"correlation_raw":1,%s}}'


def with_arguments(*arguments):
    events = b",".join(KERNEL % text for text in arguments)
    trace = write("trace.json", b'{"distributedInfo":{},"traceEvents":[', events, b"]}")
    return "roc-csv", "stats", trace


def with_ranks(count):
    return with_arguments(*(b'"rank":%d' % rank for rank in range(count)))


works(*with_arguments(b'"a":' + b"[" * 10**6 + b"]" * 10**6))
works(*with_arguments(b'"a":"%s"' % (b"a" * 60 * MB)))
refused("more than 64 MB", *with_arguments(b'"a":"%s"' % (b"a" * 65 * MB)))
works(*with_ranks(20_000))
refused("more than 20000 processes", *with_ranks(20_001))
