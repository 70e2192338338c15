"""Writes a database as rocmProfileData does: python -m rpd_files FILE SCHEMA < RECORDS

Each line of RECORDS is a call of a method of Writer, such as call("hipMalloc", 100, 200).
"""

import sqlite3
import sys
from pathlib import Path

TABLES = {
    "metadata": "id tag value",
    "string": "id string",
    "api": "id pid tid start end apiName_id args_id",
    "op": "id gpuId queueId sequenceId start end description_id opType_id",
    "api_ops": "id api_id op_id",
    "kernelapi": "api_ptr_id stream gridX gridY gridZ workgroupX workgroupY workgroupZ "
    "groupSegmentSize privateSegmentSize codeObject_id kernelName_id",
    "kernelcodeobject": "id vgpr sgpr",
    "copyapi": "api_ptr_id stream size width kind",
}


class Writer:
    def __init__(self, schema=2):
        self.schema = schema
        self.tables = dict(TABLES)
        if schema == 3:
            self.tables |= {"ustring": "id string", "api": TABLES["api"] + " domain_id category_id"}
        self.rows = {name: [] for name in self.tables}
        self.strings = {}
        self.add("metadata", "schema_version", str(schema))

    def add(self, table, *values, id=None):
        id = id or len(self.rows[table]) + 1
        self.rows[table].append((id, *values))
        return id

    def string(self, text):
        if text not in self.strings:
            self.strings[text] = self.add("string", text)
        return self.strings[text]

    def call(self, name, start, end, pid=100, tid=None, args="", id=None):
        """Returns its id, which is the correlation id."""
        if self.schema == 3:
            rest = self.add("ustring", args), self.string(""), self.string("")
        else:
            rest = (self.string(args),)
        return self.add("api", pid, tid or pid, start, end, self.string(name), *rest, id=id)

    def range(self, message, start, end, **where):
        return self.call("UserMarker", start, end, args=message, **where)

    def operation(self, kind, start, end, call=None, gpu=2, queue=0, name=""):
        id = self.add("op", gpu, queue, 0, start, end, self.string(name), self.string(kind))
        if call:
            self.add("api_ops", call, id)

    def kernel(self, name, start, end, call=None, gpu=2, queue=0, **launch):
        self.operation("KernelExecution", start, end, call, gpu, queue, name)
        if launch:
            self.describe_launch(call, name, **launch)

    def describe_launch(self, call, name, grid, workgroup, lds=0, scratch=0, registers=None):
        """The grid is as the call took it: hipLaunchKernel counts workgroups."""
        code = self.add("kernelcodeobject", *registers) if registers else ""
        sizes = *grid, *workgroup, lds, scratch
        self.add("kernelapi", "0x0", *sizes, code, self.string(name), id=call)

    def copy(self, kind, start, end, call=None, size="", **where):
        """The kind is such as CopyHostToDevice or FillBuffer."""
        self.operation(kind, start, end, call, **where)
        if call:
            self.add("copyapi", "0x0", size, "", 1, id=call)

    def write(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).unlink(missing_ok=True)
        database = sqlite3.connect(path)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("PRAGMA page_size = 512")
        for name, layout in self.tables.items():
            key, *columns = layout.split()
            titles = ", ".join(f'"{column}"' for column in columns)
            database.execute(f"CREATE TABLE rocpd_{name} ({key} integer PRIMARY KEY, {titles})")
            marks = ", ?" * len(columns)
            database.executemany(f"INSERT INTO rocpd_{name} VALUES (?{marks})", self.rows[name])
        database.execute(
            'CREATE VIEW copy AS SELECT id, pid, tid, start, "end", size'
            " FROM rocpd_copyapi JOIN rocpd_api ON id = api_ptr_id"
        )
        database.commit()
        database.close()


if __name__ == "__main__":
    writer = Writer(int(sys.argv[2]))
    exec(sys.stdin.read(), {name: getattr(writer, name) for name in dir(writer)})
    writer.write(sys.argv[1])
