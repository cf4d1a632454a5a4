# The module links the model alone: it reads no report, and Debian's static Jansson cannot put its parser in a
# shared library.
noinst_LTLIBRARIES = counters/libmodel.la counters/libcounters.la
counters_libcounters_la_LIBADD = counters/libmodel.la $(GLIB_LIBS) $(JANSSON_LIBS)
counters_libcounters_la_SOURCES = counters/report/report-reader.c
counters_libmodel_la_SOURCES = \
	counters/base/basics.h \
	counters/base/file.c \
	counters/base/file.h \
	counters/base/lanes.h \
	counters/base/latch.c \
	counters/base/latch.h \
	counters/base/ordering.h \
	counters/base/text.c \
	counters/base/text.h \
	counters/base/units.c \
	counters/base/units.h \
	counters/model/block-fields.h \
	counters/model/block.c \
	counters/model/block.h \
	counters/model/classifier.c \
	counters/model/classifier.h \
	counters/model/collection.c \
	counters/model/collection.h \
	counters/model/gc-log.c \
	counters/model/gc-log.h \
	counters/model/histogram.c \
	counters/model/histogram.h \
	counters/model/history.c \
	counters/model/history.h \
	counters/model/ledger.c \
	counters/model/ledger.h \
	counters/model/live-set.c \
	counters/model/live-set.h \
	counters/model/members.c \
	counters/model/members.h \
	counters/model/metric-list.h \
	counters/model/metrics.c \
	counters/model/metrics.h \
	counters/model/pause-clock.h \
	counters/model/phases-json.c \
	counters/model/phases.c \
	counters/model/phases.h \
	counters/model/process.h \
	counters/model/slots.h \
	counters/model/spans.c \
	counters/model/spans.h \
	counters/model/table-eviction.c \
	counters/model/table-eviction.h \
	counters/model/table-list.c \
	counters/model/table-list.h \
	counters/model/table.c \
	counters/model/table.h \
	counters/report/findings.c \
	counters/report/findings.h \
	counters/report/overview.c \
	counters/report/overview.h \
	counters/report/report-writer.c \
	counters/report/report.h \
	counters/report/shorthand.h \
	counters/report/summary.c \
	counters/report/summary.h \
	counters/segment/folder.c \
	counters/segment/folder.h \
	counters/segment/segment.c \
	counters/segment/segment.h \
	counters/segment/snapshot.c \
	counters/segment/snapshot.h
