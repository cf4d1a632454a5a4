"""perfc heap names who keeps objects alive, and how much that retains."""

import pytest
from heap import BUFFER_BYTES, SESSION_COUNT, get_heap_json, get_heap_text, list_fields, send_command, start_leaks
from lab import IS_STRESS, program
from stacks import by_type

LEAKS = {
    "Event": ("static", "Prices.Changed", "m_target"),
    "Cache": ("static", "Cache.ById", "value"),
    "Timer": ("static", "System.Threading.Timer.Scheduler.instance", "sessions"),
    "Handle": ("handle", "GC handle", "sessions"),
    "ThreadStatic": ("thread_static", "Scratch.Sessions", "_items"),
    "Closure": ("static", "Callbacks.Pending", "captured"),
    "WeakTable": ("static", "Attachments.Keys", "[ConditionalWeakTable Attachments.Table]"),
}


def count_alive(heap, type_name):
    return by_type(heap["types"]).get(type_name, {"count": 0})["count"]


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_named_first_with_the_bytes_that_clearing_it_frees(lab, leak):
    root_kind, root, field = LEAKS[leak]
    process = start_leaks(lab, f"{leak} {SESSION_COUNT}")
    heap = get_heap_json(lab, process.pid, "--why", "byte[]")
    largest, retention = heap["roots"][0], heap["retention"][0]
    for row in largest, retention:
        assert (row["root_kind"], row["root"]) == (root_kind, root)
        assert field in list_fields(row) and list_fields(row)[-1] == "buffer" and row["path"][-1]["type"] == "System.Byte[]"
    assert (retention["count"], retention["bytes"]) == (SESSION_COUNT, SESSION_COUNT * BUFFER_BYTES)
    assert heap["warnings"] == []
    assert largest["bytes"] == pytest.approx(send_command(process, f"Clear {leak}"), rel=0.02)
    if leak != "Timer":  # The stack of the timer thread also holds the scheduler.
        assert largest["retained_bytes"] == pytest.approx(largest["bytes"], rel=0.001)


def test_the_text_leads_with_the_root_and_then_says_which_path_grew(desk):
    process = start_leaks(desk, "Event 1000", "Cache 100")
    lines = get_heap_text(desk, process.pid).splitlines()
    first_row = lines[lines.index("Roots that retain the most") + 2]
    assert first_row.endswith("static Prices.Changed > EventHandler.delegates > Delegate[] > EventHandler.m_target > Session.buffer > byte[]")
    send_command(process, "Cache 200")
    lines = get_heap_text(desk, process.pid).splitlines()
    first_row = lines[lines.index("Paths that grew since census 1") + 2]
    assert first_row.split()[:7] == ["+1.01", "MB", "+200", "1.51", "MB", "static", "Cache.ById"]
    send_command(process, "Cache 1")
    grown = get_heap_json(desk, process.pid)["grown_paths"]
    assert [(row["previous_count"], row["count"]) for row in grown if row["path"][-1]["type"] == "Session"] == [(300, 301)]


def test_roots_say_their_domain_thread_and_struct_field(lab):
    process = start_leaks(lab, "Domain 400", "Stack 300", "ThreadStatic 200", "StructField 100", "Cache 50")
    rows = get_heap_json(lab, process.pid, "--why", "Session")["retention"]
    assert [(row["root_kind"], row["root"], row["domain"], row["threads"], row["count"]) for row in rows] == [
        ("static", "Cache.ById", "Tenant", [], 400),
        ("stack", "A worker with a long name", None, ["A worker with a long name"], 300),
        ("thread_static", "Scratch.Sessions", "Leaks.exe", ["Main"], 200),
        ("static", "Generic<System.String>.Value.second", "Leaks.exe", [], 100),
        ("static", "Cache.ById", "Leaks.exe", [], 50)]


def test_a_weak_reference_and_a_dead_weak_table_retain_nothing(lab):
    process = start_leaks(lab, "WeakTable 100", "Weak 100")
    assert count_alive(get_heap_json(lab, process.pid), "Session") == 100
    send_command(process, "Call DropWeakTable")
    heap = get_heap_json(lab, process.pid)
    assert (count_alive(heap, "Key"), count_alive(heap, "Session")) == (100, 0)


def test_garbage_behind_a_blocked_finalizer_is_not_alive(lab):
    process = start_leaks(lab, "Finalizer 500")
    heap = get_heap_json(lab, process.pid, "--why", "Session")
    assert count_alive(heap, "Session") == 0 and heap["awaiting_finalizers"]["bytes"] > 500 * BUFFER_BYTES
    assert [(row["root_kind"], row["count"]) for row in heap["retention"]] == [("finalizer_queue", 500)]
    assert heap["roots"][0]["root_kind"] == "finalizer_queue"


def test_what_two_roots_hold_is_retained_by_neither_and_still_named_first(desk):
    heap = get_heap_json(desk, start_leaks(desk, "Shared 500").pid)
    largest = heap["roots"][0]
    assert {f"static {largest['root']}", largest["shared_with"]} == {"static Leaks.first", "static Leaks.second"}
    assert largest["retained_bytes"] == 0 and largest["bytes"] > 500 * BUFFER_BYTES
    assert by_type(heap["types"])["System.Collections.Generic.List<Session>"]["retained_bytes"] == largest["bytes"]


def test_a_linked_list_is_one_path_and_is_retained_once(desk):
    length = 10_000_000 if IS_STRESS else 300_000
    heap = get_heap_json(desk, start_leaks(desk, f"List {length}").pid, "--why", "Node", "--timeout", "100")
    assert [(row["path"], row["count"]) for row in heap["retention"]] == [([{"type": "Node", "field": None, "recursive": True}], length)]
    assert by_type(heap["types"])["Node"]["retained_bytes"] == 24 * length


@pytest.mark.parametrize("environment", [
    {"MONO_GC_PARAMS": "major=marksweep,minor=split"}, {"MONO_GC_PARAMS": "mode=throughput"}, {"MONO_THREADS_SUSPEND": "preemptive"}],
    ids=lambda environment: next(iter(environment.values())))
def test_other_modes_of_the_runtime_give_the_same_paths(desk, environment):
    process = start_leaks(desk, "Stack 300", "Cache 200", "Weak 100", env=environment)
    rows = get_heap_json(desk, process.pid, "--why", "Session")["retention"]
    assert [row["count"] for row in rows] == [300, 200] and rows[1]["root"] == "Cache.ById"


def test_the_interpreter_has_its_statics_named_and_a_warning_about_its_locals(lab):
    heap = get_heap_json(lab, start_leaks(lab, "Cache 200", env={"MONO_ENV_OPTIONS": "--interpreter"}).pid)
    assert heap["roots"][0]["root"] == "Cache.ById" and ["interpreted methods" in text for text in heap["warnings"]] == [True]


def test_a_process_without_the_module_is_attached_and_its_roots_are_named(lab):
    process = lab.start(lab.mono, program("Leaks"))
    for command in "Event 400", "Stack 300", "ThreadStatic 200", "Handle 100":
        send_command(process, command)
    rows = get_heap_json(lab, process.pid, "--why", "Session")["retention"]
    assert [(row["root"], row["count"]) for row in rows] == [
        ("Prices.Changed", 400), ("A worker with a long name", 300), ("Scratch.Sessions", 200), ("GC handle", 100)]
