"""perfc serve --pprof, with go tool pprof and plain HTTP clients on loopback."""

import contextlib
import gzip
import http.client
import json
import re
import urllib.parse
from pathlib import Path

import pytest
from exposition import request, serve
from lab import PERFC, freeze, program, wait_for
from test_prometheus_examples import Prometheus
from test_record import Server as Workload
from test_sampling import PARTS, SITE_BYTES

MAX_RECORDINGS = 32
MAX_RECORDINGS_PER_PROCESS = 4


def start_server(lab):
    server = lab.start(PERFC, "serve", "--pprof", "--listen", "127.0.0.1:0")
    return server, re.search(r"http://(.*)/metrics", server.stderr.readline())[1]


def send_request(address, endpoint, **parameters):
    """Returns the connection without reading the response."""
    connection = http.client.HTTPConnection(address, timeout=60)
    connection.request("GET", f"/debug/pprof/{endpoint}?{urllib.parse.urlencode(parameters)}")
    return connection


def read_response(connection):
    with contextlib.closing(connection), connection.getresponse() as response:
        return response.status, response.read()


def fetch_response(address, endpoint, **parameters):
    return read_response(send_request(address, endpoint, **parameters))


def run_pprof(lab, *arguments):
    return lab.run("go", "tool", "pprof", "-top", "-nodefraction=0", *arguments, env={"PPROF_TMPDIR": lab.folder})


def get_cumulative_value(pprof_result, function):
    assert pprof_result.returncode == 0, pprof_result.stderr
    rows = [line.split(None, 5) for line in pprof_result.stdout.splitlines()]
    return sum(float(re.match(r"[\d.]+", row[3])[0]) for row in rows if row[5:] == [function])


def count_recordings(lab):
    return len(list(lab.segments.glob("*.request")))


def test_profiles_are_disabled_by_default(desk):
    address = serve(desk)
    for endpoint in "profile", "allocs", "targets":
        status, body = fetch_response(address, endpoint, seconds=1)
        assert status == 404 and b"--pprof" in body


def test_go_tool_pprof_fetches_the_cpu_profile_of_the_named_process(lab):
    Workload(lab, "quiet,name=idle")
    workload = Workload(lab, "quiet,name=shop").send("phase 2")
    _, address = start_server(lab)
    result = run_pprof(lab, "-unit=ms", "-seconds=1", f"http://{address}/debug/pprof/profile?target=shop")
    total_ms = float(re.search(r"of ([\d.]+)ms total", result.stdout)[1])
    assert get_cumulative_value(result, PARTS[2]) > 0.7 * total_ms > 0
    assert "Type: cpu" in result.stdout and not workload.is_sampling()
    assert "matches 0 running processes" in run_pprof(lab, f"http://{address}/debug/pprof/profile?target=absent").stderr


def test_allocation_profile_covers_the_request_until_the_process_exits(lab):
    round_count = 20_000
    workload = Workload(lab, "quiet,cpu").send(f"allocate {round_count}")
    _, address = start_server(lab)
    connection = send_request(address, "allocs", seconds=300, target=workload.pid)
    wait_for(lambda: lab.report(workload.pid)["allocations"]["dropped_bytes"] is not None)
    workload.send(f"allocate {round_count}").process.stdin.close()
    status, body = read_response(connection)
    assert status == 200, body
    (lab.folder / "allocs.pb.gz").write_bytes(body)
    result = run_pprof(lab, "-unit=B", "allocs.pb.gz")
    assert "Type: alloc_space" in result.stdout
    assert get_cumulative_value(result, "Sampled.AllocateLarge()") == pytest.approx(round_count * SITE_BYTES, rel=0.3)


def test_discovery_lists_running_processes_with_parameters_that_select_them(desk):
    _, address = start_server(desk)
    assert json.loads(request(address, "/debug/pprof/targets").text) == []
    *running, killed = [Workload(desk, "quiet,name=shop") for _ in range(3)]
    killed.process.kill()
    killed.process.wait(timeout=30)
    response = request(address, "/debug/pprof/targets")
    groups = json.loads(response.text)
    assert response.headers["Content-Type"] == "application/json"
    assert sorted(group["labels"]["__param_target"] for group in groups) == sorted(str(workload.pid) for workload in running)
    connections = []
    for group in groups:
        assert group["targets"] == [address] and group["labels"]["service_name"] == "shop"
        parameters = {key.removeprefix("__param_"): value for key, value in group["labels"].items() if key.startswith("__param_")}
        connections += [send_request(address, endpoint, seconds=1, **parameters) for endpoint in ("profile", "allocs")]
    for status, body in map(read_response, connections):  # An idle process has a valid, empty profile.
        assert status == 200 and b"shop" in gzip.decompress(body)
    assert fetch_response(address, "profile", target="shop")[0] == fetch_response(address, "profile")[0] == 409
    assert fetch_response(address, "profile", target=killed.pid)[0] == 404
    assert fetch_response(address, "profile", target=running[0].pid, start_unix_ns=1)[0] == 404


def test_the_discovery_client_of_prometheus_builds_urls_that_give_profiles(desk):
    """Alloy and Parca use this client, and turn its labels into a URL in the same way."""
    workloads = [Workload(desk, "quiet,name=shop") for _ in range(2)]
    _, address = start_server(desk)
    job = {"job_name": "mono", "scrape_interval": "1d", "metrics_path": "/debug/pprof/profile", "params": {"seconds": ["1"]},
           "http_sd_configs": [{"url": f"http://{address}/debug/pprof/targets"}]}
    prometheus = Prometheus(desk, json.dumps({"scrape_configs": [job]}))
    targets = wait_for(lambda: prometheus.ask("targets")["activeTargets"])
    assert sorted(int(target["labels"]["pid"]) for target in targets) == sorted(workload.pid for workload in workloads)
    for target in targets:
        assert urllib.parse.urlsplit(target["scrapeUrl"]).netloc == address
        assert "Type: cpu" in run_pprof(desk, target["scrapeUrl"]).stdout


def test_invalid_requests_start_no_recording_and_never_attach(desk):
    workload = Workload(desk)
    unprofiled = desk.start(desk.mono, program("Sampled"), "serve")
    assert unprofiled.stdout.readline() == "ready\n"
    desk.save("report.json", desk.report(workload.pid))
    (segment,) = desk.segments.glob("*.seg")
    _, address = start_server(desk)
    for target in unprofiled.pid, segment, segment.name, "report.json", "--help", "":
        assert fetch_response(address, "profile", seconds=1, target=target)[0] == 404
    for seconds in 0, -1, 301, 1.5, "1s", "", 10**30:
        status, body = fetch_response(address, "profile", seconds=seconds)
        assert status == 400 and b"from 1 to 300" in body
    status, body = fetch_response(address, "allocs")
    assert status == 400 and b"not cumulative" in body
    assert fetch_response(address, "heap", seconds=1)[0] == 404
    assert "libmono-profiler-perfc" not in Path(f"/proc/{unprofiled.pid}/maps").read_text()
    assert desk.report(workload.pid)["cpu"] is None


@pytest.mark.parametrize("event", ["client_disconnects", "server_is_killed"])
def test_an_abandoned_recording_ends(desk, event):
    workload = Workload(desk)
    server, address = start_server(desk)
    with contextlib.closing(send_request(address, "profile", seconds=300)) as connection:
        wait_for(workload.is_sampling)
        connection.close() if event == "client_disconnects" else server.kill()
        wait_for(lambda: not workload.is_sampling() and count_recordings(desk) == 0)


def test_recordings_are_limited_and_metrics_respond_meanwhile(desk):
    *workloads, extra = [Workload(desk) for _ in range(MAX_RECORDINGS // MAX_RECORDINGS_PER_PROCESS + 1)]
    _, address = start_server(desk)
    connections = [send_request(address, "allocs", seconds=300, target=workload.pid)
                   for workload in workloads for _ in range(MAX_RECORDINGS_PER_PROCESS)]
    wait_for(lambda: count_recordings(desk) == MAX_RECORDINGS)
    for workload, limit in (workloads[0], MAX_RECORDINGS_PER_PROCESS), (extra, MAX_RECORDINGS):
        status, body = fetch_response(address, "profile", seconds=1, target=workload.pid)
        assert status == 429 and f"has {limit} recordings" in body.decode()
    assert request(address, "/metrics").text.count("mono_process_info{") == len(workloads) + 1
    for connection in connections:
        connection.close()
    wait_for(lambda: count_recordings(desk) == 0)
    assert fetch_response(address, "profile", seconds=1, target=extra.pid)[0] == 200


def test_a_recording_outlasts_the_connection_timeout_and_a_stopped_process_is_an_error(desk):
    running, stopped = Workload(desk), Workload(desk)
    freeze(stopped.process)
    _, address = start_server(desk)
    connection = send_request(address, "profile", seconds=6, target=running.pid)
    status, body = fetch_response(address, "profile", seconds=1, target=stopped.pid)
    assert status == 500 and b"may be stopped" in body
    assert read_response(connection)[0] == 200
