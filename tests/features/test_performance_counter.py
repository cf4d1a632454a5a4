"""The instance names under which PerformanceCounter reads the profiled process."""

from pathlib import Path

import pytest
from hosts import host
from lab import MODULE_FOLDER, facts, program

OWN_INSTANCES = "empty", "pid", "name", "uppercase"


def assert_true_counter_values(values):
    for instance in OWN_INSTANCES:
        assert (values[f"{instance}_induced"], values[f"{instance}_domains"]) == (3, 1), instance
        assert 30e6 <= values[f"{instance}_heap"] < 45e6, instance
        assert values[f"{instance}_working_set"] == pytest.approx(values["own_working_set"], rel=0.3), instance
    assert values["other_induced"] == values["other_heap"] == values["missing"] == 0
    assert values["physical_memory"] > 1e8 and values["incremented"] == 7


@pytest.mark.parametrize("flags, env", [([], {}), (["--interpreter"], {}), ([], {"MONO_DISABLE_SHARED_AREA": "1"}),
                                        ([], {"MONO_THREADS_SUSPEND": "coop"})])
def test_each_own_instance_name_reads_true_values(lab, flags, env):
    assert_true_counter_values(lab.profile(*flags, program("CounterInstances"), env=env).facts)


def test_counters_under_boehm(desk):
    desk.mono = Path(desk.mono).with_name("mono-boehm")
    assert_true_counter_values(desk.profile(program("CounterInstances")).facts)


@pytest.mark.parametrize("steps", [["load=perfc", "init"], ["init", "load=perfc"]])
def test_counters_in_a_host(lab, steps):
    result = lab.run(*host(lab.mono, "plain"), program("CounterInstances"), *steps, "run", env={"LD_LIBRARY_PATH": MODULE_FOLDER})
    assert_true_counter_values(facts(result.stdout))
