PROMETHEUS_EXPORT = \
	cli/formats/prometheus/export.c \
	cli/formats/prometheus/export.h \
	cli/formats/prometheus/exposition.c \
	cli/formats/prometheus/exposition.h \
	cli/formats/prometheus/lists.c \
	cli/formats/prometheus/lists.h \
	cli/formats/prometheus/names.c \
	cli/formats/prometheus/names.h

DEPENDENCY_CFLAGS += $(PPROF_CFLAGS)
cli_perfc_LDADD += $(PPROF_LIBS)
cli_perfc_SOURCES += \
	$(PROMETHEUS_EXPORT) \
	cli/formats/format-folded.c \
	cli/formats/format-json.c \
	cli/formats/format-pprof.c \
	cli/formats/format.c \
	cli/formats/format.h \
	cli/formats/html/assets.c \
	cli/formats/html/assets.h \
	cli/formats/html/format-html.c \
	cli/formats/html/headlines.c \
	cli/formats/html/headlines.h \
	cli/formats/html/page.h \
	cli/formats/html/view.c \
	cli/formats/html/view.h \
	cli/formats/prometheus/format-prometheus.c \
	cli/formats/text/census-text.c \
	cli/formats/text/census-text.h \
	cli/formats/text/format-text.c \
	cli/formats/text/growth-table.c \
	cli/formats/text/phase-section.c \
	cli/formats/text/post-mortem.c \
	cli/formats/text/process-sections.h \
	cli/formats/text/profile-sections.c \
	cli/formats/text/profile-sections.h \
	cli/formats/text/row-limit.c \
	cli/formats/text/row-limit.h \
	cli/formats/text/stall-section.c \
	cli/formats/text/timeline-sections.c \
	cli/formats/text/timeline-sections.h \
	cli/formats/thread-dump/formats.h \
	cli/formats/thread-dump/json.c \
	cli/formats/thread-dump/text.c \
	cli/formats/trace/bulk-events.c \
	cli/formats/trace/bulk-events.h \
	cli/formats/trace/events.c \
	cli/formats/trace/events.h \
	cli/formats/trace/format-trace.c \
	cli/formats/trace/track.c \
	cli/formats/trace/track.h

PPROF_GENERATED = cli/formats/pprof.pb-c.c cli/formats/pprof.pb-c.h
cli/formats/pprof.pb-c.h: cli/formats/pprof.pb-c.c
cli/formats/pprof.pb-c.c: cli/formats/pprof.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/cli/formats/pprof.proto

nodist_cli_perfc_SOURCES = $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += cli/formats/pprof.proto

EXTRA_DIST += cli/formats/html/page.css cli/formats/html/page.html cli/formats/html/scripts third_party/uplot \
	package.json package-lock.json
