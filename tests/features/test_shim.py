"""The library that perfc run preloads: the hosts that it finds, and the programs that it must not affect."""

import pytest
from hosts import call, mono_flags, prefix_of
from lab import CC, PERFC, SOURCE, program


def build_program(lab, name, *flags, output_name=None):
    path = lab.folder / (output_name or name)
    call(*CC, "-O2", "-D_GNU_SOURCE", "-o", path, SOURCE / f"tests/hosts/{name}.c", *flags)
    return path


def run_host(lab, *command, env=None):
    prefix = prefix_of(lab.mono)
    environment = {"MONO_PATH": prefix / "lib/mono/4.5", **(env or {})}
    return lab.perfc("run", "-o", "report.json", "--", *command, env=environment)


def assert_one_forced_collection(lab, result):
    assert result.returncode == 0, result.stderr
    report = lab.load("report.json")
    assert (report["metrics"]["gc.full_blocking.count"], report["metrics"]["gc.induced.count"]) == (1, 1)
    assert (report["process"]["state"], report["process"]["partial"], report["others"]) == ("exited", False, [])


@pytest.mark.parametrize("scope", ["global", "local"])
@pytest.mark.parametrize("entry_point", ["init", "main"])
def test_a_host_that_uses_dlopen_and_dlsym_is_profiled(lab, scope, entry_point):
    library = prefix_of(lab.mono) / "lib/libmonosgen-2.0.so.1"
    host = build_program(lab, "dlopen-host", *[flag for flag in mono_flags(lab.mono) if flag != "-lmonosgen-2.0"])
    result = run_host(lab, host, library, scope, entry_point, program("Termination"), "return")
    assert_one_forced_collection(lab, result)


def test_a_host_that_calls_mono_main_is_profiled(lab):
    host = build_program(lab, "main-host", *mono_flags(lab.mono))
    assert_one_forced_collection(lab, run_host(lab, host, program("Termination"), "return"))
    assert run_host(lab, host, "--version").stdout == lab.run(host, "--version").stdout


def test_a_host_keeps_its_hook_for_unhandled_exceptions(lab):
    command = build_program(lab, "main-host", *mono_flags(lab.mono)), program("Termination"), "throw", "message"
    assert run_host(lab, *command, env={"OWN_HOOK": "1"}).returncode == 42
    assert run_host(lab, *command).returncode == 1
    assert lab.load("report.json")["process"]["ending"]["exception"]["message"] == "message"


def test_dlsym_keeps_the_scope_of_its_caller(desk):
    library = build_program(desk, "dlsym-scopes", "-shared", "-fPIC", output_name="library.so")
    command = build_program(desk, "dlsym-scopes"), library
    expected = desk.run(*command).stdout
    assert f"default print_lookups: {library}, error=0" in expected and "next missing: none, error=1" in expected
    assert desk.perfc("run", "--", *command).stdout == expected


def test_a_program_with_address_sanitizer_starts(desk):
    command = build_program(desk, "exec-family", "-fsanitize=address"), "execv"
    assert desk.perfc("run", "--", *command, env={"VALUE": "set"}).stdout == "argument set\n"


def test_each_exec_function_passes_its_arguments_and_environment(desk):
    executable = build_program(desk, "exec-family")
    for function in "execl", "execlp", "execle", "execv", "execvp", "execve", "execvpe", "execveat", "fexecve":
        expected = "argument explicit\n" if function.endswith(("e", "eat")) else "argument inherited\n"
        assert desk.run(PERFC, "run", "--", executable, function, env={"VALUE": "inherited"}).stdout == expected


def test_a_child_writes_its_own_file_without_setenv(desk):
    """setenv can free the array that another thread of the host is reading."""
    source = desk.folder / "setenv.c"
    source.write_text('#include <stdio.h>\nint setenv (const char *name, const char *, int) { puts (name); return 0; }\n')
    call(*CC, "-shared", "-fPIC", "-o", desk.folder / "setenv.so", source)
    environment = {"MONO_ENV_OPTIONS": "--profile=perfc:out=run.json", "LD_PRELOAD": desk.folder / "setenv.so"}
    result = desk.run_module("", program("Ending"), "child", env=environment)
    assert "PERFC" not in result.stdout and desk.load("run.json")["process"]["command"][-1] == "child"
    assert len(list(desk.folder.glob("run.*.json"))) == 1
