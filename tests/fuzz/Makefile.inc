EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_CPPFLAGS = $(AM_CPPFLAGS)
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer
tests_fuzz_fuzzer_LDADD = $(filter-out cli/main.$(OBJEXT),$(cli_perfc_OBJECTS)) $(cli_perfc_LDADD)
tests_fuzz_fuzzer_DEPENDENCIES = $(cli_perfc_OBJECTS) $(cli_perfc_DEPENDENCIES)
tests_fuzz_fuzzer_SOURCES = \
	mono-profiler/core/options.c \
	tests/fuzz/attach.c \
	tests/fuzz/formats.c \
	tests/fuzz/fuzz.h \
	tests/fuzz/heap-dump.c \
	tests/fuzz/main.c \
	tests/fuzz/report.c \
	tests/fuzz/segment.c \
	tests/fuzz/texts.c

EXTRA_DIST += tests/fuzz/Seed.cs tests/fuzz/run tests/fuzz/seeds

FUZZ_SECONDS = 60
FUZZ_TARGETS = options budget gc-log segment report thread-dump elf-image heap-dump

fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer$(EXEEXT)

fuzz: all
	$(call build_variant,fuzzing,fuzzer,CC=clang-22 CFLAGS="-g -O1 -w" --enable-sanitizers=$(FUZZ_SANITIZERS))
	"$(srcdir)/tests/fuzz/run" "$(abs_builddir)" "$(abs_builddir)/variants/fuzzing/tests/fuzz/fuzzer$(EXEEXT)" \
		$(FUZZ_SECONDS) $(FUZZ_TARGETS)

FUZZ_SANITIZERS = fuzzer-no-link,address,undefined
PHONY_TARGETS += fuzz fuzzer
