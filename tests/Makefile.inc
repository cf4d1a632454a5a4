check_PROGRAMS = tests/unit/run
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_LDADD = counters/libcounters.la $(CHECK_LIBS) -lm
tests_unit_run_SOURCES = \
	cli/analysis/trend.c \
	cli/heap/dominators.c \
	mono-profiler/core/options.c \
	mono-profiler/recorder/event-queue.c \
	mono-profiler/runtime/source-names.c \
	tests/unit/main.c \
	tests/unit/race.c \
	tests/unit/race.h \
	tests/unit/suite.h \
	tests/unit/test-block.c \
	tests/unit/test-classifier.c \
	tests/unit/test-control.c \
	tests/unit/test-deadlock.c \
	tests/unit/test-dominators.c \
	tests/unit/test-event-queue.c \
	tests/unit/test-gc-log.c \
	tests/unit/test-growth.c \
	tests/unit/test-histogram.c \
	tests/unit/test-history.c \
	tests/unit/test-json-writer.c \
	tests/unit/test-latch.c \
	tests/unit/test-live-set.c \
	tests/unit/test-options.c \
	tests/unit/test-phases.c \
	tests/unit/test-segment.c \
	tests/unit/test-slots.c \
	tests/unit/test-source-names.c \
	tests/unit/test-spans.c \
	tests/unit/test-store.c \
	tests/unit/test-table-eviction.c \
	tests/unit/test-table.c \
	tests/unit/test-text.c \
	tests/unit/test-timeline.c \
	tests/unit/test-units.c

EXTRA_DIST += tests/features tests/fixtures tests/hosts tests/programs
CLEANFILES += tests/programs/*.exe tests/programs/*.dll

check-unit: tests/unit/run$(EXEEXT)
	G_SLICE=always-malloc tests/unit/run$(EXEEXT)

# PERFC_TEST_MONOS lists the runtimes to test, separated by colons. PYTEST_FLAGS goes to pytest.
check-features: all
	PERFC_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
		$(PYTEST) -q -p no:cacheprovider --reruns 3 --only-rerun 'out of tolerance' -rfER \
		$(PYTEST_FLAGS) "$(srcdir)/tests/features"

check-local:
	$(MAKE) $(AM_MAKEFLAGS) check-unit
	$(MAKE) $(AM_MAKEFLAGS) check-features

# $(call build_variant,NAME,TARGET,CONFIGURE-ARGUMENTS) makes TARGET in a second build, with other flags.
build_variant = +$(MKDIR_P) variants/$1 && cd variants/$1 && \
	{ test -f Makefile || "$(abs_srcdir)/configure" --quiet $3; } && $(MAKE) $2

check-races:
	$(call build_variant,races,check-unit,--enable-sanitizers=thread)

# The races, and the tests with random moments, at full length. PERFC_SEED repeats a run.
stress: export PERFC_STRESS = 1
stress: export CK_TIMEOUT_MULTIPLIER = 10
stress: all
	$(MAKE) $(AM_MAKEFLAGS) check-races
	PERFC_SEED=$${PERFC_SEED:-$$$$} $(MAKE) $(AM_MAKEFLAGS) check-features \
		PYTEST_FLAGS="-k 'faults or dead_methods or attach or heap_roots or record or sampling or test_stacks or timeline'"

clean-local:
	rm -rf variants tests/fuzz/work

PHONY_TARGETS += check-unit check-features check-races stress

include tests/aarch64/Makefile.inc
include tests/fuzz/Makefile.inc
