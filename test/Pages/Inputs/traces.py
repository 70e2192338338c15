"""What traces add: the durations of calls, and a GPU's strips and reports."""

from pathlib import Path

from page_inputs import expect, report, write_log

KERNELS = "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
CALLS = "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
MS = 10**6


def write_trace(folder, kernel_ms):
    """Each of two ranks has two steps of 50 ms, in which a kernel starts after 30."""
    Path(folder).mkdir(exist_ok=True)
    for pid in 7, 8:
        kernels, calls, ranges = KERNELS, CALLS, CALLS
        for step in 1, 2:
            start = 10**9 + (step - 1) * 50 * MS
            launch, end = start + 30 * MS, start + (30 + kernel_ms) * MS
            ranges += f"MARKER_CORE_API,ProfilerStep#{step},{pid},{pid},{step + 10},"
            ranges += f"{start},{start + 50 * MS}\n"
            calls += f"HIP_RUNTIME_API,hipLaunchKernel,{pid},{pid},{step},{launch - MS},{launch}\n"
            kernels += f"KERNEL_DISPATCH,{pid},1,Cijk_<b>,{step},{launch},{end}\n"
        for table, text in ("kernel", kernels), ("hip_api", calls), ("marker_api", ranges):
            Path(folder, f"{pid}_{table}_trace.csv").write_text(text)
    return folder


def strip_at(page, across):
    box = page.bounds(".strip svg")
    page.browser.point(box["x"] + across * box["width"], box["y"] + 5)
    return page.text("#tooltip").split(" at ")[0]


def check_durations(page):
    page.open(report(write_log("calls.xray", [100] * 29 + [800] + [200] * 10, 50_000)))
    page.press("/", *"#2", "Enter")
    expect(page.text(".durations h3"), "Durations of 40 calls")
    expect(page.text(".marks"), "min 100 ns · median 100 ns · 90% 200 ns · 99% 800 ns · max 800 ns")
    bars = [text for text in page.each(".histogram > div", "e.ariaLabel") if text[0] != "0"]
    expect(
        bars,
        [
            "29 calls of 96 ns to 104 ns",
            "10 calls of 192 ns to 208 ns",
            "1 call of 768 ns to 832 ns",
        ],
    )
    slowest = page.rows("#slowest")
    expect((slowest[0][0], slowest[0][-1]), ("--from=0.000030000s --to=0.000030800s", "800 ns"))
    expect([row[-1] for row in slowest[1:]], ["200 ns"] * 9)


def check_gpu(page):
    page.open(report(write_trace("slow", 10)))
    expect(page.texts(".about .muted"), ["20.0% busy: 20.00 ms of 100.00 ms"] * 2)
    expect(page.texts("#axis span")[:3], ["0 ms", "10 ms", "20 ms"])
    expect([strip_at(page, 0.28), strip_at(page, 0.32)], ["0.0% busy", "100.0% busy"])
    page.click("#views [value=gpu]")
    expect(page.each("#gpu .table", "e.id"), ["steps", "ranks", "categories", "idle"])
    assert "80.00 ms more were idle, which makes 80.0% of the run" in page.text("#gpu")
    assert "of all threads and kernels" in page.text("#gpu-scope")
    expect(len(page.rows("#steps")), 4)
    assert "40.00 ms" in page.rows("#categories")[0]
    expect(sorted(page.names("#ranks")), ["7", "8"])

    # The strips stand above every view, and say that filters do not apply to them.
    page.open(report("slow", "--focus=ProfilerStep#1"))
    expect(page.texts(".about .muted"), ["20.0% busy: 20.00 ms of 100.00 ms"] * 2)
    expect(page.text("#strip-notes"), "Of all threads and kernels")

    page.open(report("slow", "--from=35ms", "--to=55ms"))
    expect(page.text("#caveats"), "Read with --from=35ms --to=55ms.")
    expect(page.texts(".about .muted")[0], "25.0% busy: 5.00 ms of 20.00 ms")
    expect(page.texts("#axis span")[0], "36 ms")
    page.press("4")
    assert "keeps its whole duration" in page.text("#gpu")

    page.open(report("slow", "--to=20ms"))
    expect(page.texts(".about .muted"), ["0.0% busy: 0 ns of 20.00 ms"] * 2)
    page.open(report("slow", "--skip-steps=1"))
    expect(page.texts(".about .muted"), ["20.0% busy: 10.00 ms of 50.00 ms"] * 2)

    page.open(report("slow", write_trace("fast", 5), tool="prof-diff"))
    expect([text[:4] for text in page.texts(".about .name")], ["old:", "old:", "new:", "new:"])
    expect([text[:5] for text in page.texts(".about .muted")], ["20.0%"] * 2 + ["10.0%"] * 2)
