ACLOCAL_AMFLAGS = -I m4

# Other people's headers are system headers, so that the strict warnings apply to perfc's code alone.
DEPENDENCY_CFLAGS = $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(MONO_CFLAGS)
AM_CPPFLAGS = -include config.h -I$(srcdir) -DPERFC_PKGLIBDIR='"$(pkglibdir)"' \
	$(patsubst -I%,-isystem %,$(DEPENDENCY_CFLAGS))
AM_CFLAGS = $(PERFC_CFLAGS)
AM_LDFLAGS = -Wl,--gc-sections -Wl,--as-needed

# The tests and the builds in variants/ use the compiler that configure chose.
export CC

BUILT_SOURCES =
CLEANFILES =
dist_pkgdata_DATA =
EXTRA_DIST = README quickstart ruff.toml scripts docs examples
PHONY_TARGETS =

include tests/Makefile.inc
include counters/Makefile.inc
include mono-profiler/Makefile.inc
include cli/Makefile.inc
include cli/diff/Makefile.inc
include cli/formats/Makefile.inc
include cli/server/Makefile.inc
include cli/symbols/Makefile.inc
include cli/gate/Makefile.inc
include cli/heap/Makefile.inc
include cli/watch/Makefile.inc
include bench/Makefile.inc
include man/Makefile.inc
include packaging/Makefile.inc

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

# For tools that parse the sources, such as clang-tidy.
print-cppflags:
	@echo $(DEFS) -I$(abs_builddir) -I$(abs_srcdir) -I$(abs_srcdir)/mono-profiler/host $(AM_CPPFLAGS) $(filter -std=%,$(AM_CFLAGS))

.PHONY: print-cppflags $(PHONY_TARGETS)
