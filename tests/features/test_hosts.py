"""Programs that embed Mono."""

import contextlib
import http.client
import shutil
import signal
import socket

import pytest
from hosts import call, host, installed, mono_flags, pkg_config
from lab import BUILD, CC, MODULE_FOLDER, PERFC, SOURCE, complaints, facts, program

LOAD = "load=perfc:out=report.json"
OK, INACTIVE, INVALID, NOT_YET, GONE = range(5)
UNKNOWN = -2**63


def embed(lab, shape, *steps, status=0, before=(), assembly=None, flags=()):
    env = {"LD_LIBRARY_PATH": None if shape in ("api", "static") or before else MODULE_FOLDER}
    result = lab.run(*before, *host(lab.mono, shape, *flags), assembly or program("Guest"), *steps, env=env)
    assert result.returncode == status, result.stdout + result.stderr
    result.facts = facts(result.stdout)
    if (lab.folder / "report.json").exists():
        result.report = lab.load("report.json")
        result.metrics = result.report["metrics"]
    return result


def assert_guest_was_seen(report, state="exited"):
    assert report["process"]["state"] == state
    assert report["exceptions"]["types"][0] == {"type": "System.TimeoutException", "count": 10}
    assert 20e6 < report["metrics"]["gc.allocated_bytes"] < 21e6
    assert report["metrics"]["gc.ephemeral.count"] >= 4 and report["metrics"]["gc.induced.count"] == 1


@pytest.mark.parametrize("shape", ["plain", "plugin", "api", "static"])
@pytest.mark.parametrize("ending, status", [(["cleanup"], 0), ([], 0), (["exit=4"], 4)])
def test_each_shape_of_host_with_and_without_cleanup(lab, shape, ending, status):
    result = embed(lab, shape, LOAD, "init", "run", *ending, status=status)
    assert_guest_was_seen(result.report)
    assert result.stderr == ""
    assert not result.report["process"]["partial"] and not list(lab.segments.iterdir())
    assert result.metrics["gc.promoted_bytes"] is None  # The log is the host's.


@pytest.mark.parametrize("shape, steps", [("static", [LOAD, "init", "run=plugins"]), ("plain", [LOAD, "fork", "init", "run=plugins", "exit", "parent"])])
def test_expression_trees_in_unloaded_domains_do_not_crash_a_host(lab, shape, steps):
    shutil.copy(program("ExpressionPlugin"), lab.folder)
    result = embed(lab, shape, *steps, assembly=program("Faulty"), flags=["-rdynamic"])  # for libmono-native.so
    assert result.stdout.startswith("120\n" * 10)


def test_a_host_may_exit_in_a_signal_handler(lab):
    for _ in range(6):
        assert_guest_was_seen(embed(lab, "plain", LOAD, "init", "run", "exit-on-alarm", status=signal.SIGALRM).report)
        assert not list(lab.segments.iterdir())


@pytest.mark.parametrize("shape", ["plain", "static"])
def test_an_unhandled_exception_is_a_death(lab, shape):
    assert_guest_was_seen(embed(lab, shape, LOAD, "init", "run=throw", status=1).report, "died")


@pytest.mark.parametrize("shape, load", [("plain", "load"), ("plugin", "load"), ("plain", "load-on-thread")])
def test_a_late_start_takes_in_what_is_loaded(lab, shape, load):
    early = embed(lab, shape, LOAD, "init", "run=churn", "run", "cleanup").metrics
    late = embed(lab, shape, "init", "run=churn", f"{load}=perfc:out=report.json", "run", "cleanup")
    assert late.report["process"]["partial"] and late.metrics["exceptions.thrown"] == 10
    assert late.metrics["gc.ephemeral.count"] < early["gc.ephemeral.count"]
    for metric in "loader.assemblies", "loader.domains":
        assert late.metrics[metric] == early[metric]
    # A thread that came only to load the module may be finalized, which compiles a few methods more.
    for metric, error in ("gc.allocated_bytes", 0.001), ("loader.classes", 0.05), ("jit.methods", 0.35):
        assert late.metrics[metric] == pytest.approx(early[metric], rel=error), metric


def test_a_thread_that_attaches_again_is_not_counted_twice(lab):
    metrics = embed(lab, "plain", LOAD, "init", "visit", "visit", "cleanup").metrics
    assert 6e6 < metrics["gc.allocated_bytes"] < 6.1e6
    assert (metrics["threads.attached"], metrics["threads.live_attached"]) == (7, 1)


def test_a_hosts_own_collections_are_forced_ones(lab):
    sites = embed(lab, "plain", LOAD, "init", "collect", "collect", "cleanup").report["gc"]["induced_sites"]
    assert [(row["site"], row["count"]) for row in sites] == [("native code in host", 2)]


def test_a_forked_child_never_writes_its_parents_results(lab):
    result = embed(lab, "api", "load=perfc:out=report.json,summary", "init", "run",
                   "fork", "state", "own", "exit", "parent", "cleanup")
    assert (result.facts["child_status"], result.facts["active"], result.facts["write_status"]) == (0, 0, INACTIVE)
    assert_guest_was_seen(result.report)
    assert result.stderr.count("perfc summary") == 1 and not result.report["phases"]


def test_where_no_event_can_come_the_module_says_so(lab):
    hidden = embed(lab, "hidden-mono", LOAD, "init", "cleanup")
    assert len(complaints(hidden.stderr)) == 1 and "-rdynamic" in hidden.stderr
    forked = embed(lab, "plain", "load=perfc", "fork", "init", "run", "exit", "parent")
    assert "loaded before a fork" in forked.stderr and "never started" in forked.stderr
    assert "perfc summary" not in forked.stderr and not list(lab.segments.iterdir())


def test_beside_the_log_profiler(lab):
    isolate = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    result = embed(lab, "api", "load=log:calls,alloc,output=log.mlpd", LOAD, "init", "run", "cleanup", before=isolate)
    assert_guest_was_seen(result.report)
    assert result.report["gc"]["induced_sites"][0]["site"] == "Guest.Main(string[])" and (lab.folder / "log.mlpd").stat().st_size > 1e5


def test_beside_the_hosts_own_json_library(lab):
    result = embed(lab, "plain", LOAD, "init", "run", "json", "cleanup")
    assert result.facts["answer"] == 42 and result.report["exceptions"]["types"]


def test_the_hosts_handlers_stay_its_own(lab):
    def shape(result):
        return [line.split("(")[0] for line in result.stdout.splitlines() if "SWEEP" not in line]

    steps = "init", "run", "signals"
    bare = embed(lab, "plain", "handler", *steps)
    assert shape(embed(lab, "plain", "handler", LOAD, *steps)) == shape(bare) and "host log: GC_MINOR" in bare.stdout


@pytest.mark.parametrize("steps", [["handler", "expect-log"], ["take-log"]])
def test_a_host_can_give_perfc_the_gc_log(lab, steps):
    result = embed(lab, "api", LOAD, *steps, "init", "run=churn", "cleanup")
    recent = result.report["gc"]["recent"]
    assert all(record["reason"] for record in recent) and result.metrics["gc.heap.used_bytes"] > 1e6
    assert result.metrics["gc.promoted_bytes"] > 50e6 and ("host log" in result.stdout) == ("handler" in steps)


def test_a_log_that_is_promised_and_never_comes_costs_no_collection(lab):
    result = embed(lab, "api", LOAD, "expect-log", "init", "run", "cleanup")
    assert_guest_was_seen(result.report)
    assert result.metrics["gc.promoted_bytes"] is None and result.metrics["gc.heap.used_bytes"] is None


@pytest.mark.parametrize("shape", ["api", "static"])
def test_the_c_interface_agrees_with_the_report(lab, shape):
    idle = embed(lab, shape, "state", "own").facts
    assert (idle["active"], idle["last_status"], idle["thrown"], idle["players"]) == (0, INACTIVE, UNKNOWN, UNKNOWN)

    result = embed(lab, shape, LOAD, "init", "run", "state", "own", "cleanup")
    said, last = result.facts, result.report["gc"]["last"]["full_blocking"]
    assert (said["last_status"], said["last_index"], said["last_pause"]) == (OK, last["index"], last["pauses_ns"][0])
    assert (said["thrown"], said["block_thrown"], said["block_gen2"]) == (10, 10, 1)
    assert (said["mistyped"], said["block_dead"], said["unsized_status"]) == (UNKNOWN, UNKNOWN, INVALID)
    assert said["info_size"] == 176 and lab.load("now.json")["process"]["state"] == "running"
    assert {row["name"]: row["value"] for row in result.report["host"]["counters"]} == {"players": 10, "debt": -7}
    phases = result.report["phases"]
    assert len(phases) == 64 and phases["phase0"]["count"] == 1 and phases["(other)"]["count"] == 37
    assert lab.report("report.json") == result.report


def test_collections_can_be_followed_without_missing_one(lab):
    result = embed(lab, "api", LOAD, "init", "follow", "cleanup")
    said, count = result.facts, len(result.report["gc"]["recent"])
    assert result.metrics["gc.background.count"] > 0
    assert (said["followed"], said["indexed"], said["wrong"]) == (count, count, 0)
    assert said["index_sum"] == count * (count + 1) // 2 and said["followed_pause"] == result.metrics["gc.pause.total_ns"]


def test_a_follower_that_falls_behind_is_told(desk):
    said = embed(desk, "api", LOAD, "init", *["collect"] * 300, "behind").facts
    assert (said["index_status"], said["cursor_status"], said["lost"], said["oldest_index"]) == (GONE, GONE, 44, 45)


@pytest.mark.parametrize("shape, init", [("plain", "init"), ("plugin", "init=version")])
def test_run_profiles_a_host_that_knows_nothing_of_perfc(lab, shape, init):
    result = embed(lab, shape, init, "run", "cleanup", before=[PERFC, "run", "-o", "report.json", "--"])
    assert_guest_was_seen(result.report)
    assert not result.report["process"]["partial"] and not result.report["others"]


@pytest.mark.parametrize("workers", [[], ["--master", "--processes", "1"]])
def test_the_summary_makes_uwsgis_forced_collections_plain(desk, workers):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = desk.start(PERFC, "run", "-o", "report.json", "--", "uwsgi_mono", *workers, "--die-on-term",
                            "--http-socket", f"fd://{listener.fileno()}", "--http-socket-modifier1", "15",
                            "--mono-assembly", program("WebApp"), "--mono-app", desk.folder, "--disable-logging",
                            pass_fds=[listener.fileno()])
        for _ in range(20):
            with contextlib.closing(http.client.HTTPConnection(*listener.getsockname(), timeout=60)) as connection:
                connection.request("GET", "/page")
                assert connection.getresponse().read() == b"hello"
    server.terminate()
    summary = server.communicate(timeout=60)[1]
    assert "Forced collections: 20 of 20. 20 by native code in mono_plugin.so" in summary
    assert desk.load("report.json")["metrics"]["gc.full_blocking.count"] == 20


def test_domain_reloads_run_clean_and_add_no_memory(lab):
    bare = facts(lab.run(lab.mono, program("Reloads"), "200").stdout)
    result = lab.profile(program("Reloads"), "200")
    metrics, types = result.metrics, {row["type"]: row["count"] for row in result.report["exceptions"]["types"]}
    assert (metrics["loader.unloaded_domains"], metrics["loader.live_domains"], types["Reloads+Plugin<T>"]) == (200, 1, 200)
    (site,) = result.report["dynamic_methods"]["sites"]
    assert site["created"] > 200 and site["live"] < 50
    assert result.facts["late"] - result.facts["early"] < max(bare["late"] - bare["early"], 0) + 4e6


def test_the_header_serves_hosts_in_older_standards():
    for compiler in [*CC, "-x", "c", "-std=c99"], ["c++", "-x", "c++", "-std=c++11"], ["c++", "-x", "c++", "-std=c++23"]:
        call(*compiler, "-Wall", "-Wpedantic", "-Werror", "-fsyntax-only", installed() / "include/perfc/perfc.h")


def test_the_module_brings_no_library_into_a_host_but_the_compilers_own(desk):
    headers = desk.run("objdump", "-p", f"{MODULE_FOLDER}/libmono-profiler-perfc.so", check=True).stdout
    needed = {line.split()[1] for line in headers.splitlines() if "NEEDED" in line}
    assert {name for name in needed if not name.startswith("ld-")} == {"libc.so.6", "libgcc_s.so.1"}


def test_the_c_example_builds_as_c_and_cpp_against_the_installed_copy(lab):
    call("mcs", "-target:library", f"-out:{lab.folder}/Game.dll", SOURCE / "examples/Game.cs")
    for compiler in CC, ["c++", "-x", "c++"]:
        call(*compiler, "-Wall", "-Werror", SOURCE / "examples/frame-host.c", "-x", "none", "-o", lab.folder / "frame-host",
             *pkg_config("--cflags", "--libs", "perfc"), *mono_flags(lab.mono))
        result = lab.run(installed() / "bin/perfc", "run", "-o", "report.json", "./frame-host", "Game.dll")
        report = lab.load("report.json")
        frame = report["phases"]["frame"]
        assert result.stdout.count("(Nursery full)") == frame["metrics"]["gc.ephemeral.count"] > 5
        assert (frame["count"], frame["worst"]["gc.allocated_bytes"], frame["metrics"]["jit.methods"]) == (599, 50 * 1032, 0)
        assert report["host"]["counters"][0]["value"] == 600


@pytest.mark.parametrize("where", ["build", "installed"])
def test_the_csharp_example(lab, where):
    assembly = BUILD / "mono-profiler/host/Perfc.dll" if where == "build" else pkg_config("--variable=assembly", "perfc")[0]
    call("mcs", f"-r:{shutil.copy(assembly, lab.folder)}", f"-out:{lab.folder}/Orders.exe", SOURCE / "examples/Orders.cs")
    assert lab.run(lab.mono, "Orders.exe").stdout.endswith("not profiled\n")
    result = lab.run(PERFC if where == "build" else installed() / "bin/perfc", "run", "-o", "report.json", lab.mono, "Orders.exe")
    scan = lab.load("report.json")["phases"]["scan"]
    assert "paused for" in result.stdout and (scan["count"], scan["metrics"]["gc.allocated_bytes"]) == (20, 0)


def binding():
    return program("Binding", SOURCE / "mono-profiler/host/Perfc.cs")


def test_the_csharp_interface_agrees_with_the_report(lab):
    result = lab.profile(binding())
    said, now = result.facts, lab.load("now.json")
    full = now["gc"]["last"]["full_blocking"]
    assert (said["active"], said["first_index"], said["info_size"], said["written"]) == (1, 0, 176, 1)
    assert said["full_index"] == said["domain_index"] == full["index"] and said["any_index"] == now["gc"]["last"]["any"]["index"]
    assert (said["full_generation"], said["full_concurrent"], said["full_ticks"]) == (1, 0, full["pauses_ns"][0] // 100)
    assert 30e6 < said["full_heap"] == full["heap_used_bytes"] < said["full_committed"] and said["full_promoted"] == -1
    assert said["pause_ticks"] == now["metrics"]["gc.pause.total_ns"] // 100 and 0 < said["pause_ppm"] < 1e6
    assert (said["induced"], said["mistyped"], said["total_gain"], said["metric_gain"]) == (2, -1, 2000, 2000)

    phases = result.report["phases"]
    frame, idle, work = (phases[name]["metrics"] for name in ("frame", "idle", "work é"))
    assert frame["gc.allocated_bytes"] == said["own_phase_bytes"] == 104000  # None of the other thread's, and none of perfc's.
    assert (phases["frame"]["count"], phases["frame"]["worst"]["gc.allocated_bytes"]) == (100, 5000)
    assert idle["gc.allocated_bytes"] == idle["jit.methods"] == 0 < idle["process.wall_ns"] < frame["process.wall_ns"]
    assert (work["gc.induced.count"], work["gc.full_blocking.count"], work["exceptions.thrown"]) == (2, 1, 1)
    assert work["gc.pause.total_ns"] >= full["pauses_ns"][0] and phases["domain"]["metrics"]["jit.methods"] == 0
    assert phases["moved"]["metrics"]["gc.allocated_bytes"] is None and phases["moved"]["metrics"]["process.wall_ns"] > 0


def test_the_csharp_interface_reaches_a_static_host(lab):
    assert embed(lab, "static", LOAD, "init", "run", assembly=binding()).facts["full_index"] > 0


def test_without_the_module_the_csharp_interface_does_not_throw(lab):
    result = lab.run(lab.mono, binding())
    said = facts(result.stdout)
    assert (result.returncode, result.stderr, len(said)) == (0, "", len(result.stdout.splitlines()))
    assert (said["active"], said["full_index"], said["full_heap"], said["induced"], said["written"]) == (0, 0, 0, -1, 0)
