"""Samples that interrupt a method's prologue or epilogue."""

from lab import program
from stacks import read_folded


def test_a_sample_at_any_instruction_of_a_method_has_its_caller(lab):
    # Without this variable, qemu-user delivers a signal only at the start of a basic block.
    result = lab.run_module("cpu=100,out=report.json", program("ShortCalls"), env={"QEMU_SINGLESTEP": 1})
    assert result.returncode == 0, result.stderr
    stacks = [frames for frames, _ in read_folded(lab, "report.json", "cpu")]
    assert {frames[-2] for frames in stacks if frames[-1] == "ShortCalls.Increment(int)"} == {"ShortCalls.Loop(int)"}
