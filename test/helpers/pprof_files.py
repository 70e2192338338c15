"""Usage: pprof_files.py [--unpacked] < TEXT > PROFILE

The text is protobuf's own text form of profile.proto, with fields in the order given. A string may
stand in place of its index, and the strings are written last."""

import re
import sys

from synthetic.pprof import field, packed

FIELDS = {
    "": "sample_type sample mapping location function string_table drop_frames keep_frames "
    "time_nanos duration_nanos period_type period comment default_sample_type",
    "sample_type": "type unit",
    "sample": "location_id value label",
    "label": "key str num",
    "mapping": "id memory_start memory_limit file_offset filename build_id has_functions",
    "location": "id mapping_id address line",
    "line": "function_id line",
    "function": "id name system_name filename start_line",
}


def encode(text, is_packed=True):
    tokens = iter(re.findall(r'"[^"]*"|[-\w]+|[][{}]', text))
    strings = {"": 0}

    def message(kind):
        for name in tokens:
            if name == "}":
                return
            number = int(name) if name.isdigit() else FIELDS[kind].split().index(name) + 1
            value = next(tokens)
            if value == "{":
                yield field(number, b"".join(message(name)))
            elif value == "[":
                items = [int(item, 0) for item in iter(tokens.__next__, "]")]
                yield from [field(number, x) for x in ([packed(items)] if is_packed else items)]
            elif value[0] == '"':
                yield field(number, strings.setdefault(value[1:-1], len(strings)))
            else:
                yield field(number, int(value, 0))

    body = b"".join(message(""))
    return body + b"".join(field(6, string.encode()) for string in strings)


if __name__ == "__main__":
    sys.stdout.buffer.write(encode(sys.stdin.read(), "--unpacked" not in sys.argv))
