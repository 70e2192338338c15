"""A comparison shows what grew, shrank, is new and is gone."""

from page_inputs import NEW, OLD, expect, report, write_folded, write_log


def redness(page, across, row):
    red, _, blue, _ = page.color_at(across, row)
    return (red > blue + 10) - (red < blue - 10)


def check_order_and_colors(page):
    inputs = write_folded("before/run.folded", OLD), write_folded("after/run.folded", NEW)
    page.open(report(*inputs, tool="prof-diff"))
    expect(page.text("h1"), "before/run.folded → after/run.folded")
    expect(
        [row[:5] for row in page.rows("#functions")],
        [
            ["draw", "250", "500", "+250", "+100.0%"],
            ["save", "–", "150", "+150", "new"],
            ["main", "100", "100", "0", "0.0%"],
            ["parse", "200", "200", "0", "0.0%"],
            ["alloc", "450", "50", "−400", "−88.9%"],
        ],
    )
    expect(
        page.frame_at(0.02, 3),
        [
            "alloc",
            "This path: total 50 → 50 (0.0%) · self 50 → 50 (0.0%)",
            "All paths: total 450 → 50 (−88.9%) · self 450 → 50 (−88.9%)",
        ],
    )
    assert page.frame_at(0.5, 3)[1].startswith("This path: gone · total 400 → 0")
    for across, row, sign in (0.5, 1, 0), (0.3, 2, 1), (0.7, 2, -1), (0.6, 3, -1), (0.89, 2, 1):
        expect(redness(page, across, row), sign)
    page.click("#functions th[aria-sort]")
    expect(page.names("#functions")[0], "alloc")
    page.click("#functions td")
    expect(
        [row[0:1] + row[-2:] for row in page.rows("#callers")],
        [["draw", "0", "0.0%"], ["parse", "−400", "gone"]],
    )


def check_normalized_totals(page):
    inputs = write_folded("a.folded", {"f": 650, "g": 650}), write_folded("b.folded", {"f": 1100})
    page.open(report("--normalize", *inputs, tool="prof-diff"))
    expect(page.text("#summary strong"), "1,300 → 1,100 (−15.4%)")
    assert "scaled from a total of 1,300 to the new total of 1,100" in page.text("#scaling")
    expect(page.rows("#functions")[0][:5], ["f", "550", "1,100", "+550", "+100.0%"])
    expect(page.description("#frame"), ["all", "Scaled: 1,100 → 1,100 (0.0%)"])


def check_metrics(page):
    logs = write_log("old.xray", [90], 5000), write_log("new.xray", [60, 60, 60], 5020)
    page.open(report(*logs, "--metric=calls", tool="prof-diff"))
    expect(page.rows("#functions")[0][:5], ["#2", "1", "3", "+2", "+200.0%"])
    expect([page.text("#metric"), redness(page, 0.5, 1), redness(page, 0.02, 2)], ["calls", 0, 1])
    page.choose("#compared", "Compare mean")
    expect(page.rows("#functions")[1][:5], ["#2", "90 ns", "60 ns", "−30 ns", "−33.3%"])
    expect([page.text("#metric"), redness(page, 0.02, 2)], ["mean", -1])


def check_means_are_not_scaled(page):
    once, twice = write_log("1.xray", [900], 5000), write_log("2.xray", [900, 900], 7000)
    for inputs in [f"--baseline={once}", f"--baseline={twice}", once], ["--normalize", once, twice]:
        page.open(report(*inputs, tool="prof-diff"), "#metric=mean&search=%232")
        expect(page.rows("#functions")[0][:4], ["#2", "900 ns", "900 ns", "0 ns"])
    # A link may ask for a metric that this page lacks.
    inputs = write_folded("a.folded", OLD), write_folded("b.folded", NEW)
    page.open(report(*inputs, tool="prof-diff"), "#metric=mean")
    expect((page.text("#metric"), page.rows("#functions")[0][3]), ("total", "+250"))


def check_several_runs(page):
    runs = [write_folded(f"{cost}.folded", {"f": cost, "g": 50}) for cost in (100, 200, 300)]
    page.open(report(*(f"--baseline={run}" for run in runs[:2]), runs[2], tool="prof-diff"))
    assert page.text("#summary").startswith(
        "Total samples: 200 → 350 (+75.0%) · averaged over 2 and 1 runs"
    )
    expect(page.rows("#functions")[0][:5], ["f", "150", "300", "+150", "+100.0%"])
