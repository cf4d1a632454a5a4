# The logic is a library, so that the unit tests and the fuzzer can link it.
noinst_LTLIBRARIES += cli/gate/libgate.la
cli_gate_libgate_la_LIBADD = -lm
cli_gate_libgate_la_SOURCES = \
	cli/base/amount.c \
	cli/base/amount.h \
	cli/base/call-options.c \
	cli/base/call-options.h \
	cli/diff/method-key.c \
	cli/diff/method-key.h \
	cli/gate/baseline.c \
	cli/gate/baseline.h \
	cli/gate/breakdown.c \
	cli/gate/breakdown.h \
	cli/gate/budget.c \
	cli/gate/budget.h \
	cli/gate/call-counts.c \
	cli/gate/call-counts.h \
	cli/gate/call-rules.c \
	cli/gate/call-rules.h \
	cli/gate/cpu-time.c \
	cli/gate/cpu-time.h \
	cli/gate/figure.c \
	cli/gate/figure.h \
	cli/gate/floors.c \
	cli/gate/floors.h \
	cli/gate/judge.c \
	cli/gate/judge.h \
	cli/gate/looks.c \
	cli/gate/looks.h \
	cli/gate/mismatch.c \
	cli/gate/mismatch.h \
	cli/gate/reference.c \
	cli/gate/reference.h \
	cli/gate/runs.c \
	cli/gate/runs.h \
	cli/gate/statistics.c \
	cli/gate/statistics.h \
	cli/gate/timing.c \
	cli/gate/timing.h \
	cli/gate/totals.c \
	cli/gate/totals.h \
	cli/gate/verdict.c \
	cli/gate/verdict.h

cli_perfc_LDADD += cli/gate/libgate.la counters/libcounters.la
cli_perfc_SOURCES += \
	cli/gate/attribution.c \
	cli/gate/attribution.h \
	cli/gate/bench.c \
	cli/gate/check.c \
	cli/gate/output-benchmark.c \
	cli/gate/output-json.c \
	cli/gate/output-junit.c \
	cli/gate/output-markdown.c \
	cli/gate/output-text.c \
	cli/gate/outputs.c \
	cli/gate/outputs.h \
	cli/gate/phase-sites.c \
	cli/gate/phase-sites.h \
	cli/gate/series.c \
	cli/gate/series.h \
	cli/gate/wording.c \
	cli/gate/wording.h

tests_unit_run_LDADD += cli/gate/libgate.la counters/libcounters.la
tests_unit_run_SOURCES += \
	tests/unit/test-budget.c \
	tests/unit/test-peak-schedule.c \
	tests/unit/test-statistics.c \
	tests/unit/test-timing.c
