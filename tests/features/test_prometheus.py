"""perfc report --format prometheus, and perfc serve."""

import contextlib
import copy
import re
import select
import shutil
import socket
import time
from decimal import Decimal

import pytest
from exposition import Page, request, serve
from lab import PERFC, SOURCE, program
from puppet import Puppet, output, refusal, save

MAX_CONNECTIONS = 16


def export(lab, target):
    return Page(lab, output(lab, "report", target, "--format", "prometheus"))


def scrape(lab, address):
    response = request(address, "/metrics")
    assert response.status == 200 and response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    return Page(lab, response.text)


def test_the_page_has_the_counts_that_the_program_knows(lab):
    puppet = Puppet(lab, "web").do(minor=7, major=3, throw=41, dynamic=5).kill()
    page, report = export(lab, puppet.pid), puppet.report()
    own = {"name": "web", "pid": puppet.pid}
    assert page.values("mono_gc_collections_total", **own) == [7, 3, 0]
    assert page.values("dotnet_gc_collections_total", gc_heap_generation="gen0") == [7]
    assert page.values("dotnet_gc_collections_total", gc_heap_generation="gen2") == [3]
    assert page.values("dotnet_exceptions_total", error_type="FormatException", **own) == [41]
    assert page.values("mono_exceptions_thrown_total", **own) == [41]
    assert page.values("mono_exceptions_by_type_total", error_type="System.FormatException") == [41]
    assert page.values("mono_dynamic_methods_live", **own) == [5]
    assert page.values("mono_process_state", state="died") == [1]
    assert page.values("dotnet_gc_pause_time_seconds_total") == [sum(page.values("mono_gc_pause_seconds_sum"))]
    for labels, count in page.select("mono_gc_pause_seconds_bucket"):
        pauses = [Decimal(record["pauses_ns"][0]) / 10**9 for record in report["gc"]["recent"]
                  if record["kind"] == labels["kind"]]
        assert count == sum(pause < Decimal(labels["le"]) for pause in pauses)
    assert page.text == export(lab, save(lab, report)).text


def test_figures_are_exact_and_an_unknown_one_is_absent(desk):
    report = Puppet(desk).report()
    report["others"] = [copy.deepcopy(report) for _ in range(6)]
    figures = [0, 1, 10**9, 1_500_000_000, 120 * 10**9, 2**63 - 1]
    for pid, (other, figure) in enumerate(zip(report["others"], figures), 1):
        other["process"]["pid"] = pid
        other["metrics"].update({"jit.time_ns": figure, "jit.il_bytes": figure, "jit.time_percent": figure})
    report["metrics"], report["exceptions"] = {}, {"types": []}
    page = export(desk, save(desk, report))
    assert page.values("dotnet_jit_compilation_time_seconds_total") == [Decimal(figure) / 10**9 for figure in figures]
    assert page.values("dotnet_jit_compiled_il_size_bytes_total") == figures
    assert page.values("mono_jit_time_ratio") == [Decimal(figure) / 100 for figure in figures]
    assert all(name.startswith("mono_process_") for name, labels, _ in page.samples
               if labels["pid"] == str(report["process"]["pid"]))


def test_names_stay_text_and_no_series_comes_twice(desk):
    report = Puppet(desk).report()
    name = 'a"} 1\n\\n é'
    report["process"]["name"] = name
    report["exceptions"]["types"] = [{"type": "E\x1b", "count": 2}, {"type": "E\\x1b", "count": 3}]
    report["phases"] = {name: {"count": 4, "metrics": {"process.wall_ns": 2_500_000_000, "gc.allocated_bytes": 80}}}
    report["host"] = {"counters": [{"name": name, "value": -12, "updates": 1}]}
    twin = copy.deepcopy(report)
    twin["process"]["start_unix_ns"] += 1
    report["others"] = [twin, twin]
    page = export(desk, save(desk, report))
    assert "\x1b" not in page.text
    assert page.values("mono_exceptions_by_type_total", name=name) == [5, 5]
    assert page.values("mono_phase_passes_total", phase=name) == [4, 4]
    assert page.values("mono_phase_seconds_total", phase=name) == [2.5, 2.5]
    assert page.values("mono_phase_gc_allocated_bytes_total", phase=name) == [80, 80]
    assert page.values("mono_host_value", counter=name) == [-12, -12]


def test_each_row_of_a_list_has_its_own_figure(desk):
    report, figures = Puppet(desk).report(), {"a": 30, "b": 20, "c": 10}
    report["exceptions"]["types"] = [{"type": name, "count": figure} for name, figure in figures.items()]
    report["phases"] = {name: {"count": figure, "metrics": {"jit.methods": figure}} for name, figure in figures.items()}
    report["host"] = {"counters": [{"name": name, "value": figure, "updates": 1} for name, figure in figures.items()]}
    page = export(desk, save(desk, report))
    for family, key in (("mono_exceptions_by_type_total", "error_type"), ("mono_phase_passes_total", "phase"),
                        ("mono_phase_jit_methods_total", "phase"), ("mono_host_value", "counter")):
        assert {labels[key]: value for labels, value in page.select(family)} == figures


def test_dotnet_series_have_the_names_that_opentelemetry_exports(desk):
    expected_series = [
        ("gc.allocated_bytes", "dotnet_gc_heap_total_allocated_bytes_total", {}),
        ("gc.allocated_bytes", "dotnet_gc_heap_allocated_bytes_total", {}),
        ("gc.heap.committed_bytes", "dotnet_gc_last_collection_memory_committed_size_bytes", {}),
        ("gc.heap.nursery_bytes", "dotnet_gc_last_collection_heap_size_bytes", {"gc_heap_generation": "gen0"}),
        ("gc.heap.major_bytes", "dotnet_gc_last_collection_heap_size_bytes", {"gc_heap_generation": "gen2"}),
        ("gc.heap.los_bytes", "dotnet_gc_last_collection_heap_size_bytes", {"gc_heap_generation": "loh"}),
        ("loader.live_assemblies", "dotnet_assembly_count", {}),
        ("threadpool.queue_length", "dotnet_thread_pool_queue_length", {}),
        ("threadpool.queue_length", "dotnet_thread_pool_queue_length_total", {}),
        ("process.rss_bytes", "dotnet_process_memory_working_set_bytes", {}),
        ("process.rss_bytes", "mono_process_rss_bytes", {}),
    ]
    report = Puppet(desk).report()
    report["metrics"] = {metric: index for index, (metric, _, _) in enumerate(expected_series)} | {"process.cpu_ns": 2_500_000_000}
    page = export(desk, save(desk, report))
    for metric, family, labels in expected_series:
        assert page.values(family, **labels) == [report["metrics"][metric]], family
    assert page.values("dotnet_process_cpu_time_seconds_total") == page.values("mono_process_cpu_seconds_total") == [2.5]


def get_exception_counts(page):
    return {labels["error_type"]: value for labels, value in page.select("dotnet_exceptions_total")}


def test_error_type_is_the_unqualified_type_name(desk):
    report = Puppet(desk).report()
    counts = {"System.FormatException": 5, "Shop.Parser+FormatException": 2, "Shop.Fault<T>": 3, "Global": 1, "Shop.Dotted.": 4}
    report["exceptions"]["types"] = [{"type": name, "count": count} for name, count in counts.items()]
    assert get_exception_counts(export(desk, save(desk, report))) == {"FormatException": 7, "Fault<T>": 3, "Global": 1, "Dotted.": 4}


def test_exception_series_are_bounded_never_decrease_and_hold_no_message(desk):
    process = desk.start_module("quiet,messages", program("ExceptionTypes"), env={"LC_ALL": "C"})
    address, last_counts, thrown_count = serve(desk), {}, 0
    # Each step throws a range of types. The third overflows the table; later ones evict rows and readmit their types.
    for first_index, type_count, repeat_count in (0, 200, 2), (100, 155, 1), (255, 1, 1), (300, 300, 8), (0, 50, 20):
        print(first_index, type_count, repeat_count, file=process.stdin, flush=True)
        assert process.stdout.readline() == "ok\n"
        thrown_count += type_count * repeat_count
        page = scrape(desk, address)
        counts = get_exception_counts(page)
        assert sum(counts.values()) == thrown_count and "secret" not in page.text
        assert all(count >= last_counts.get(error_type, 0) for error_type, count in counts.items())
        last_counts |= counts
    assert set(last_counts) == {f"Fault{index}" for index in range(255)} | {"_OTHER"}
    assert "secret" in str(desk.report(process.pid)["exceptions"]["messages"])


def test_the_manual_names_every_family_that_a_rule_does_not_give(desk):
    manual = (SOURCE / "docs/prometheus.md").read_text()
    report = Puppet(desk).do(major=1, throw=1).stop_in_pause().report()
    by_rule = {re.sub(r"_ns$", "_seconds", name.replace(".", "_")).replace("_percent", "_ratio").removesuffix("_count")
               for name in report["metrics"]}
    for family in re.findall(r"^# TYPE (\w+)", export(desk, save(desk, report)).text, re.MULTILINE):
        assert f"`{family}`" in manual or family.removeprefix("mono_").removesuffix("_total") in by_rule


def test_a_file_for_the_textfile_collector_is_replaced_whole(desk):
    puppet, path = Puppet(desk), desk.folder / "textfile/mono.prom"
    path.parent.mkdir()
    path.write_text("old")
    with path.open() as reader:
        output(desk, "report", puppet.pid, "--format", "prometheus", "-o", path, umask=0o022)
        assert reader.read() == "old"
    assert list(path.parent.iterdir()) == [path] and path.stat().st_mode & 0o044 == 0o044
    assert Page(desk, path.read_text()).values("mono_process_info") == [1]


def test_serve_follows_processes_as_they_come_and_go(desk):
    address = serve(desk)
    assert scrape(desk, address).samples == [("perfc_unreadable_segments", {}, 0)]
    live, dead, gone = (Puppet(desk, name).do(throw=3) for name in ("live", "dead", "gone"))
    live.stop_in_pause(), dead.kill(), gone.exit()
    shutil.copy(PERFC, desk.segments / "5.000000000005.seg")
    page = scrape(desk, address)
    assert {labels["name"]: labels["state"] for labels, value in page.select("mono_process_state") if value} == {
        "live": "running", "dead": "died"}
    assert page.values("dotnet_exceptions_total") == [3, 3]
    assert [labels["name"] for labels, _ in page.select("mono_process_rss_bytes")] == ["live"]
    assert float(*page.values("mono_gc_pause_start_time_seconds")) == pytest.approx(time.time(), abs=30)
    assert page.values("perfc_unreadable_segments") == [1]

    shutil.rmtree(desk.segments)
    response = request(address, "/metrics")
    assert response.status == 500 and str(desk.segments) in response.text


def test_serve_answers_nothing_but_get_of_metrics(desk):
    address = serve(desk)
    for method in "POST", "PUT", "DELETE", "HEAD":
        assert request(address, "/metrics", method).status == 405
    for path in "/", "/metrics/more", "/segments":
        assert request(address, path).status == 404
    assert request(address, "/metrics?name=web").status == 200


def test_serve_listens_on_loopback_unless_told_otherwise(desk):
    assert "127.0.0.1:9464" in desk.start(PERFC, "serve").stderr.readline()  # whether or not that port is free
    assert serve(desk, ":0").startswith("127.0.0.1:")
    address = serve(desk, "127.0.0.2:0")
    assert address.startswith("127.0.0.2:") and request(address, "/metrics").status == 200
    assert "already in use" in refusal(desk, "serve", "--listen", address)
    for wrong in "127.0.0.1", "127.0.0.1:65536", "::1:80", "127.0.0.1:", "":
        assert "write HOST:PORT" in refusal(desk, "serve", "--listen", wrong)


def test_serve_limits_connections_and_dismisses_slow_ones(desk):
    host, port = serve(desk).split(":")
    with contextlib.ExitStack() as stack:
        *slow, patient = [stack.enter_context(socket.create_connection((host, port), 30))
                          for _ in range(MAX_CONNECTIONS + 1)]
        slow[0].sendall(b"GET /metrics HTTP/1.0\r\nSlow: ")
        patient.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        assert not select.select([patient], [], [], 0.5)[0]
        deadline = time.monotonic() + 30
        while not select.select([slow[0]], [], [], 0.2)[0]:
            slow[0].sendall(b"x")
            assert time.monotonic() < deadline
        assert b" 200 " in patient.recv(100)
        assert all(idle.recv(1) == b"" for idle in slow[1:])
