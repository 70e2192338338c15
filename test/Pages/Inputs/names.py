"""Names stay text, and long ones keep what tells them apart."""

from pathlib import Path

from page_inputs import ODD, ODD_TEXTS, expect, report, write_folded, write_profile
from pprof_files import encode

KERNEL = (
    "void at::native::elementwise_kernel<4, at::native::{0}<{1}>, std::array<char*, 2ul> >({2})"
)
PARAMETERS = "int, at::native::OffsetCalculator<2, unsigned int, false>, std::array<char*, 2ul>"


def check_markup(page):
    page.open(report(write_profile("<b>&lt;.prof", ODD)))
    expect(sorted(page.names("#functions")), sorted(ODD_TEXTS))
    page.press("f")
    for i, name in enumerate(page.names("#functions")):
        page.press("ArrowDown")
        expect(page.name_at((i + 0.5) / len(ODD), 1), name)
        expect(page.texts("#full-name, #frame .name"), [name] * 2)
    page.press("/", *"<img")
    expect(page.names("#functions"), ["<img/src=x/onerror=document.title='ran'>"])
    expect(page.evaluate("document.querySelectorAll('img, b').length"), 0)
    expect(page.evaluate("document.title"), "<b>&lt;.prof")


def check_markup_in_other_names(page):
    tag = "</script><b>"
    samples = (
        f"""sample {{ location_id [ 1 ] value [ 5 5 ] label {{ key "thread" num {thread} }}
                      label {{ key "thread_name" str "{tag}thread" }} }}"""
        for thread in (1, 2)
    )
    text = f"""
        sample_type {{ type "{tag}a" unit "count" }} sample_type {{ type "{tag}b" unit "count" }}
        mapping {{ id 1 filename "<b>module" memory_limit 4096 has_functions 1 }}
        function {{ id 1 name "f" filename "<b>file" start_line 1 }}
        location {{ id 1 mapping_id 1 line {{ function_id 1 line 2 }} }} {" ".join(samples)}"""
    Path("marked.pprof").write_bytes(encode(text))
    page.open(report("marked.pprof", f"--ignore={tag}"))
    page.press("f", "ArrowDown")
    expect(page.text("#caveats"), f"Read with --ignore={tag}.")
    expect(page.texts("#selected .tag"), ["<b>module", "<b>file:1"])
    assert f"{tag}thread" in page.text("#thread") and f"{tag}a" in page.text("#event")
    assert tag in page.text("#summary") and page.names("#lines") == ["<b>file:2"]
    expect(page.evaluate("document.querySelectorAll('b').length"), 0)


def check_long_names(page):
    variants = [(f, t) for f in ("AddFunctor", "MulFunctor") for t in ("double", "float")]
    kernels = [KERNEL.format(*variant, PARAMETERS) for variant in variants]
    tiles = [f"Cijk_Ailk_Bljk_{'SB_' * 40}MT{size}_{'WG_' * 40}" for size in ("128x64", "64x64")]
    page.open(report(write_folded("long.folded", dict.fromkeys(tiles + kernels, 1))))
    shown = page.names("#functions")
    for text, parts in zip(shown, [("Cijk", "128x64"), ("Cijk", "64x64"), *variants], strict=True):
        assert "…" in text and all(part in text for part in parts), text
    assert all("elementwise_kernel" in text for text in shown[2:]), shown
    expect(page.each("#functions td.text", "e.scrollWidth <= e.clientWidth"), [True] * 6)

    page.press("f", "End")
    expect(page.text("#full-name"), kernels[-1])
    page.evaluate("void (navigator.clipboard.writeText = async text => window.copied = text)")
    page.click("#copy")
    expect((page.evaluate("window.copied"), page.text("#copy")), (kernels[-1], "Copied"))
