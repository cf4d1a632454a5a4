pkglibexec_PROGRAMS = cli/process/signal-probe
cli_process_signal_probe_SOURCES = cli/process/signal-probe.c cli/process/signal-probe.h

bin_PROGRAMS = cli/perfc
cli_perfc_LDADD = counters/libcounters.la
cli_perfc_SOURCES = \
	cli/analysis/folding.c \
	cli/analysis/folding.h \
	cli/analysis/moments.c \
	cli/analysis/moments.h \
	cli/analysis/select-metrics.c \
	cli/analysis/select-metrics.h \
	cli/analysis/select-profiles.c \
	cli/analysis/select-profiles.h \
	cli/analysis/select.c \
	cli/analysis/select.h \
	cli/analysis/stack-merger.c \
	cli/analysis/stack-merger.h \
	cli/analysis/stack-set.c \
	cli/analysis/stack-set.h \
	cli/analysis/thread-ranking.c \
	cli/analysis/thread-ranking.h \
	cli/analysis/time-filter.c \
	cli/analysis/time-filter.h \
	cli/analysis/time-spec.c \
	cli/analysis/time-spec.h \
	cli/analysis/timeline.c \
	cli/analysis/timeline.h \
	cli/analysis/trend.c \
	cli/analysis/trend.h \
	cli/base/command.c \
	cli/base/command.h \
	cli/base/installation.c \
	cli/base/installation.h \
	cli/base/profile-options.c \
	cli/base/profile-options.h \
	cli/commands/attach.c \
	cli/commands/detach.c \
	cli/commands/heap.c \
	cli/commands/metrics.c \
	cli/commands/ps.c \
	cli/commands/record.c \
	cli/commands/report.c \
	cli/commands/run.c \
	cli/commands/serve.c \
	cli/commands/stacks.c \
	cli/commands/stat.c \
	cli/commands/top.c \
	cli/main.c \
	cli/process/attach-arch.c \
	cli/process/attach-arch.h \
	cli/process/attach-call.c \
	cli/process/attach-call.h \
	cli/process/attach-process.c \
	cli/process/attach-process.h \
	cli/process/attach-symbols.c \
	cli/process/attach-symbols.h \
	cli/process/attach.c \
	cli/process/attach.h \
	cli/process/collector.c \
	cli/process/collector.h \
	cli/process/descendants.c \
	cli/process/descendants.h \
	cli/process/environment.c \
	cli/process/environment.h \
	cli/process/launch.c \
	cli/process/launch.h \
	cli/process/recording.c \
	cli/process/recording.h \
	cli/process/signal-probe.h \
	cli/process/signal-relay.c \
	cli/process/signal-relay.h \
	cli/process/spawn.c \
	cli/process/spawn.h \
	cli/process/target.c \
	cli/process/target.h
