"""The shipped configuration, alert rules and dashboard, against a real Prometheus on loopback."""

import json
import math
import re
import shutil
import urllib.parse

from exposition import Page, request, serve
from incidents import wait_until_ready
from lab import SOURCE, program, wait_for
from puppet import Puppet
from test_record import Server as Workload

EXAMPLES = SOURCE / "examples/prometheus"
ALERTS = re.findall(r"alert: (\w+)", (EXAMPLES / "alerts.yml").read_text())
DASHBOARD = json.loads((EXAMPLES / "dashboard.json").read_text())
MAJOR_COLLECTIONS = 'dotnet_gc_collections_total.*"gen2"'

# For each alert, how the series of a healthy process must change, minute by minute, to raise it after three hours.
TROUBLES = {
    "MonoProcessDied": {'mono_process_state.*"died"': "0x175 1x5", 'mono_process_state.*"running"': "1x175 0x5"},
    "MonoProcessSilent": {"mono_process_last_seen_time_seconds": "0x180"},
    "MonoStuckInPause": {"mono_gc_pause_start_time_seconds": "0x180"},
    "MonoLongPause": {'mono_gc_pause_seconds_count.*"background"': "0x175 1x5"},
    "MonoOftenPaused": {"dotnet_gc_pause_time_seconds_total": "0+7x180"},
    "MonoForcedCollections": {"mono_gc_induced_collections_total": "0+11x180"},
    "MonoHeapGrowing": {"mono_gc_heap_live_bytes": "0+3000000x180"},
    "MonoDynamicMethodsPilingUp": {"mono_dynamic_methods_live": "0+100x180", MAJOR_COLLECTIONS: "0+1x180"},
    "MonoDynamicAssembliesPilingUp": {"mono_loader_live_dynamic_assemblies": "0+2x180"},
    "MonoExceptionStorm": {"mono_exceptions_thrown_total": "0+6100x180"},
    "MonoDeadlock": {'mono_stalled.*"deadlock"': "0x175 1x5"},
    "MonoLockConvoy": {'mono_stalled.*"lock_convoy"': "0x175 1x5"},
    "MonoThreadPoolStarved": {'mono_stalled.*"threadpool_starvation"': "0x175 1x5"},
    "MonoFinalizerBlocked": {'mono_stalled.*"blocked_finalizer"': "0x175 1x5"},
    "PerfcCannotReadProcess": {"perfc_unreadable_segments": "1x180"},
}
HEALTHY = {"mono_process_last_seen_time_seconds": "0+60x180", "mono_gc_pause_start_time_seconds": "0+60x180",
           "mono_gc_heap_retained_bytes": "0+3000000x180", "mono_loader_dynamic_assemblies_total": "0+2x180"}
# Healthy too: one late major collection after warm-up, and garbage that awaits the next one.
FALSE_LEAKS = [{"mono_gc_heap_live_bytes": "20000000x90 500000000x89"}, {"mono_dynamic_methods_live": "0+100x180"},
               {"mono_dynamic_methods_live": "0+100x59 0+100x120", MAJOR_COLLECTIONS: "0x59 1x120"},
               {"mono_loader_live_dynamic_assemblies": "0+10x19 " * 10}]


class Prometheus:
    def __init__(self, lab, configuration):
        (lab.folder / "prometheus.yml").write_text(configuration)
        log = lab.folder / "prometheus.log"
        with log.open("w") as stderr:
            lab.start("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                      "--web.listen-address=127.0.0.1:0", stderr=stderr)
        wait_for(lambda: "Server is ready" in log.read_text())
        self.address = re.search(r'"Listening on" address=(\S+)', log.read_text())[1]

    def ask(self, path, **parameters):
        answer = json.loads(request(self.address, f"/api/v1/{path}?{urllib.parse.urlencode(parameters)}").text)
        assert answer["status"] == "success", answer
        return answer["data"]

    def query(self, expression):
        """Waits for an answer that is not empty, as all are after a scrape that was too slow."""
        return [float(series["value"][1]) for series in wait_for(lambda: self.ask("query", query=expression)["result"])]

    def firing(self):
        return {(alert["labels"]["alertname"], alert["labels"]["name"]) for alert in self.ask("alerts")["alerts"]
                if alert["state"] == "firing"}


def check_dashboard(prometheus):
    for panel in DASHBOARD["panels"]:
        for target in panel.get("targets", []):
            expression = re.sub(r"\$(name|instance)", ".*", target["expr"]).replace("$__rate_interval", "1m")
            assert any(value > 0 and math.isfinite(value) for value in prometheus.query(expression)), expression
    for variable in DASHBOARD["templating"]["list"][1:]:
        family, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
        assert prometheus.ask(f"label/{label}/values", **{"match[]": family})


def test_a_real_prometheus_gets_the_known_counts_and_every_query_finds_data(desk):
    web, _ = Puppet(desk, "web").do(minor=7, major=3, throw=41), Puppet(desk, "worker").kill()
    shutil.copy(EXAMPLES / "alerts.yml", desk.folder)
    configuration = (EXAMPLES / "prometheus.yml").read_text()
    prometheus = Prometheus(desk, configuration.replace("127.0.0.1:9464", serve(desk)).replace("15s", "500ms"))
    wait_for(lambda: prometheus.query("up") == [1])
    assert prometheus.query('dotnet_gc_collections_total{name="web"}') == [7, 3]
    assert prometheus.query('sum(mono_gc_pause_seconds_count{name="web"})') == [10]
    assert prometheus.query("sum(dotnet_exceptions_total)") == [41]

    web.do(chain=8, major=2, throw=9, dynamic=5, assembly=1, large=1, contend=1).await_refresh()
    seen = web.report()["process"]["seen_unix_ns"] // 10**6 / 1000
    prometheus.query(f"mono_process_last_seen_time_seconds >= {seen}")
    for arguments in (program("Backlog"), "full-queues"), (program("Backlog"), "spinning-finalizer"), (program("Incident"), "deadlock"):
        wait_until_ready(desk.start_module("quiet", *arguments))
    for metric in "threadpool_queue_length", "gc_pending_finalizers", "locks_waiting_threads":
        prometheus.query(f"mono_{metric} > 0")
    traced = Workload(desk, "quiet,calls,name=traced")
    prometheus.query('mono_calls_total{name="traced"}')
    traced.send("phase 1")
    prometheus.query("rate(mono_interop_native_calls_total[1m]) > 0")
    traced.send("phase 0")
    check_dashboard(prometheus)

    wait_for(lambda: prometheus.query("mono:gc_pauses_over_a_second:total") and len(prometheus.firing()) >= 2)
    assert prometheus.firing() == {("MonoProcessDied", "worker"), ("MonoDeadlock", "Incident")}
    (group,) = prometheus.ask("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}


def scenario(samples, changes, alerts):
    def values(line):
        series, _, value = line.rpartition(" ")
        changed = [course for pattern, course in {**HEALTHY, **changes}.items() if re.match(pattern, series)]
        return {"series": series, "values": changed[-1].strip() if changed else f"{value}x180"}

    expected = [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in alerts]
    return {"interval": "1m", "input_series": [values(line) for line in samples],
            "promql_expr_test": [{"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "3h",
                                  "exp_samples": expected}]}


def test_each_alert_fires_on_its_own_trouble_alone_and_none_on_a_healthy_process(desk):
    """Hours cannot be waited for, so the series of a real scrape are replayed with promtool."""
    assert sorted(TROUBLES) == sorted(ALERTS)
    Puppet(desk).stop_in_pause()
    rules = (EXAMPLES / "alerts.yml").read_text()
    page = Page(desk, request(serve(desk), "/metrics").text)
    samples = [line for line in page.text.splitlines() if re.match(r"\w+", line) and re.match(r"\w+", line)[0] in rules]
    tests = [scenario(samples, changes, []) for changes in [{}, *FALSE_LEAKS]]
    tests += [scenario(samples, changes, [alert]) for alert, changes in TROUBLES.items()]
    (desk.folder / "test.yml").write_text(json.dumps({"rule_files": [str(EXAMPLES / "alerts.yml")], "tests": tests}))
    result = desk.run("promtool", "test", "rules", "test.yml")
    assert result.returncode == 0, result.stdout + result.stderr
