"""What the tests of profiles share."""

# The log profiler listens on all interfaces.
ISOLATE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def names(report, stack):
    """Leaf first."""
    return [report["frames"][index] for index in stack["frames"]]


def cpu_under(report, method):
    return sum(stack["ns"] for stack in report["cpu"]["stacks"] if method in names(report, stack))


def by_type(rows):
    return {row["type"]: row for row in rows}


def parse_folded(text):
    """The stacks as (frames, weight), with the leaf last."""
    lines = (line.rpartition(" ") for line in text.splitlines())
    return [(frames.split(";"), int(weight)) for frames, _, weight in lines]


def read_folded(lab, target, kind):
    result = lab.perfc("report", target, "-f", "folded", "--profile", kind)
    assert result.returncode == 0, result.stderr
    return parse_folded(result.stdout)


def sum_weights(stacks, frame=None):
    """Of the folded stacks that contain the frame, or of all."""
    return sum(weight for frames, weight in stacks if frame is None or frame in frames)


def get_top_site(summary, label):
    """The first site that the summary lists under the label."""
    lines = summary.splitlines()
    heading_index = next(index for index, line in enumerate(lines) if line.startswith(label))
    return lines[heading_index + 1].split(maxsplit=1)[1]
