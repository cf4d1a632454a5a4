"""Drives tests/programs/Puppet.cs, for the tests of the commands that watch a process."""

import json
import signal
import time

from lab import freeze, program, wait_for


class Puppet:
    def __init__(self, lab, name=None, env=None, **options):
        self.lab = lab
        env = {"LC_ALL": "C", **(env or {})}  # In a locale such as C.UTF-8, the class library throws an exception.
        self.process = lab.start_module("quiet" + (f",name={name}" if name else ""), program("Puppet"), env=env, **options)
        self.pid = self.process.pid
        self._await_answer()

    def _await_answer(self):
        while (line := self.process.stdout.readline()) != "ok\n":
            assert line, "the program has ended"

    def do(self, **counts):
        for verb, count in counts.items():
            print(verb, count, file=self.process.stdin, flush=True)
            self._await_answer()
        return self

    def report(self):
        return self.lab.report(self.pid)

    def await_refresh(self):
        self.lab.await_refresh(self.pid)
        return self

    def stop(self):
        freeze(self.process)
        return self

    def stop_in_pause(self):
        def caught():
            self.process.send_signal(signal.SIGCONT)
            time.sleep(0.05)
            return self.stop().report()["gc"]["paused_since_ns"]

        self.do(chain=10, thrash=1)
        wait_for(caught)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        return self

    def exit(self):
        self.process.stdin.close()
        assert self.process.wait() == 0

    @property
    def segment(self):
        (path,) = self.lab.segments.glob(f"{self.pid}.*.seg")
        return path


def save(lab, report, name="saved.json"):
    (lab.folder / name).write_text(json.dumps(report))
    return name


def output(lab, *arguments, **options):
    """What a perfc command prints, which must succeed in silence."""
    result = lab.perfc(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def refusal(lab, *arguments, **options):
    """The one line with which a perfc command fails."""
    result = lab.perfc(*arguments, **options)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert result.stderr.startswith("perfc: ") and result.stderr.count("\n") == 1
    return result.stderr
