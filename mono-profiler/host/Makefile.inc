mono_profiler_libmono_profiler_perfc_la_SOURCES += \
	mono-profiler/host/api-collections.c \
	mono-profiler/host/api-phases.c \
	mono-profiler/host/api.c

pkginclude_HEADERS = mono-profiler/host/perfc/perfc.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mono-profiler/host/perfc.pc mono-profiler/host/perfc-static.pc
EXTRA_DIST += mono-profiler/host/exports.map

# The library that "perfc run" preloads.
pkglib_LTLIBRARIES = mono-profiler/libperfc-shim.la
mono_profiler_libperfc_shim_la_SOURCES = \
	counters/segment/shim.h \
	mono-profiler/host/shim-dlsym.c \
	mono-profiler/host/shim-termination.c \
	mono-profiler/host/shim.c \
	mono-profiler/host/shim.h
mono_profiler_libperfc_shim_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version

# The C# binding.
privatedir = $(pkglibdir)
private_DATA = mono-profiler/host/Perfc.dll
dist_private_DATA = mono-profiler/host/static-exports.list
dist_pkgdata_DATA += mono-profiler/host/Perfc.cs
CLEANFILES += mono-profiler/host/Perfc.dll

mono-profiler/host/Perfc.dll: mono-profiler/host/Perfc.cs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(MCS) -target:library -optimize+ -warnaserror -out:$@ $<

# The static library is one object in which all but the interface is local, so that nothing in it, Jansson least
# of all, can clash with the host's own symbols.
noinst_LTLIBRARIES += mono-profiler/host/liblinked.la
mono_profiler_host_liblinked_la_SOURCES = mono-profiler/host/linked.c
archivedir = $(libdir)
archive_DATA = mono-profiler/libmono-profiler-perfc-static.a
CLEANFILES += $(archive_DATA)
STATIC_OBJECTS = $(mono_profiler_libmono_profiler_perfc_la_OBJECTS) $(mono_profiler_host_liblinked_la_OBJECTS) \
	$(counters_libmodel_la_OBJECTS)

mono-profiler/libmono-profiler-perfc-static.a: $(STATIC_OBJECTS)
	$(AM_V_GEN)$(CC) -r -nostdlib -o $@.o $(join $(dir $^),$(addprefix .libs/,$(notdir $(^:.lo=.o)))) $(PRIVATE_JANSSON_LIBS)
	$(AM_V_at)$(OBJCOPY) --wildcard --keep-global-symbol='perfc_*' --keep-global-symbol=mono_profiler_init_perfc \
		--localize-hidden $@.o
	$(AM_V_at)rm -f $@ && $(AR) crs $@ $@.o && rm $@.o
