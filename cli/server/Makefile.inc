AM_CPPFLAGS += -DPERFC_PKGLIBEXECDIR='"$(pkglibexecdir)"' -DPERFC_BINDIR='"$(bindir)"'
DEPENDENCY_CFLAGS += $(MICROHTTPD_CFLAGS)

pkglibexec_PROGRAMS += cli/server/perfc-serve
cli_server_perfc_serve_LDADD = counters/libcounters.la $(MICROHTTPD_LIBS)
cli_server_perfc_serve_SOURCES = \
	$(PROMETHEUS_EXPORT) \
	cli/base/command.c \
	cli/base/installation.c \
	cli/server/listener.c \
	cli/server/listener.h \
	cli/server/pprof-endpoints.c \
	cli/server/pprof-endpoints.h \
	cli/server/profile-job.c \
	cli/server/profile-job.h \
	cli/server/serve-main.c \
	cli/server/serve.h \
	cli/server/server.c \
	cli/server/server.h

prometheusdir = $(pkgdatadir)/prometheus
dist_prometheus_DATA = \
	examples/prometheus/alerts.yml \
	examples/prometheus/dashboard.json \
	examples/prometheus/prometheus.yml
