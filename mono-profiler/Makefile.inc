lib_LTLIBRARIES = mono-profiler/libmono-profiler-perfc.la
mono_profiler_libmono_profiler_perfc_la_LIBADD = counters/libmodel.la $(MODULE_GLIB_LIBS) $(MODULE_JANSSON_LIBS)
# Never unloaded: its thread and its exit handler outlive the runtime.
mono_profiler_libmono_profiler_perfc_la_LDFLAGS = $(AM_LDFLAGS) -Wl,--no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/mono-profiler/host/exports.map
mono_profiler_libmono_profiler_perfc_la_SOURCES = \
	mono-profiler/control.c \
	mono-profiler/control.h \
	mono-profiler/core/family.h \
	mono-profiler/core/headroom.c \
	mono-profiler/core/headroom.h \
	mono-profiler/core/home.c \
	mono-profiler/core/home.h \
	mono-profiler/core/mirror.c \
	mono-profiler/core/mirror.h \
	mono-profiler/core/options.c \
	mono-profiler/core/options.h \
	mono-profiler/core/record.c \
	mono-profiler/core/record.h \
	mono-profiler/core/row-cache.h \
	mono-profiler/core/sections.c \
	mono-profiler/core/sections.h \
	mono-profiler/core/ticker.c \
	mono-profiler/core/ticker.h \
	mono-profiler/engines/alloc.c \
	mono-profiler/engines/census.c \
	mono-profiler/engines/census.h \
	mono-profiler/engines/cpu.c \
	mono-profiler/engines/engine.h \
	mono-profiler/engines/engines.c \
	mono-profiler/engines/engines.h \
	mono-profiler/engines/native-leaves.c \
	mono-profiler/engines/native-leaves.h \
	mono-profiler/engines/native-work.c \
	mono-profiler/engines/native-work.h \
	mono-profiler/engines/recordings.c \
	mono-profiler/engines/recordings.h \
	mono-profiler/engines/sampler-thread.c \
	mono-profiler/engines/sampler-thread.h \
	mono-profiler/engines/type-totals.c \
	mono-profiler/engines/type-totals.h \
	mono-profiler/engines/unsampled.c \
	mono-profiler/engines/unsampled.h \
	mono-profiler/identity.c \
	mono-profiler/identity.h \
	mono-profiler/lifecycle.c \
	mono-profiler/lifecycle.h \
	mono-profiler/metrics/dynamic-methods.c \
	mono-profiler/metrics/dynamic-methods.h \
	mono-profiler/metrics/exceptions.c \
	mono-profiler/metrics/finalizers.c \
	mono-profiler/metrics/finalizers.h \
	mono-profiler/metrics/gc-details.c \
	mono-profiler/metrics/gc-details.h \
	mono-profiler/metrics/gc.c \
	mono-profiler/metrics/gc.h \
	mono-profiler/metrics/heap.c \
	mono-profiler/metrics/heap.h \
	mono-profiler/metrics/induced.c \
	mono-profiler/metrics/induced.h \
	mono-profiler/metrics/jit.c \
	mono-profiler/metrics/live-code.c \
	mono-profiler/metrics/live-code.h \
	mono-profiler/metrics/live-heap.c \
	mono-profiler/metrics/live-heap.h \
	mono-profiler/metrics/loader.c \
	mono-profiler/metrics/locks.c \
	mono-profiler/metrics/log-tap.c \
	mono-profiler/metrics/log-tap.h \
	mono-profiler/metrics/peak-heap.c \
	mono-profiler/metrics/performance-counter.c \
	mono-profiler/metrics/performance-counter.h \
	mono-profiler/metrics/settings.c \
	mono-profiler/metrics/stats.c \
	mono-profiler/metrics/stats.h \
	mono-profiler/metrics/thread-rows.c \
	mono-profiler/metrics/thread-rows.h \
	mono-profiler/metrics/threads.c \
	mono-profiler/metrics/threads.h \
	mono-profiler/metrics/usage.c \
	mono-profiler/module.c \
	mono-profiler/output.c \
	mono-profiler/output.h \
	mono-profiler/process-record.c \
	mono-profiler/process-record.h \
	mono-profiler/recorder/event-queue.c \
	mono-profiler/recorder/event-queue.h \
	mono-profiler/recorder/event-writer.c \
	mono-profiler/recorder/event-writer.h \
	mono-profiler/recorder/method-table.c \
	mono-profiler/recorder/method-table.h \
	mono-profiler/recorder/recorder.c \
	mono-profiler/recorder/recorder.h \
	mono-profiler/runtime/fault-guard.c \
	mono-profiler/runtime/fault-guard.h \
	mono-profiler/runtime/internal/allocated.c \
	mono-profiler/runtime/internal/allocated.h \
	mono-profiler/runtime/internal/allocation-events.c \
	mono-profiler/runtime/internal/allocation-events.h \
	mono-profiler/runtime/internal/counter-icall.c \
	mono-profiler/runtime/internal/counter-icall.h \
	mono-profiler/runtime/internal/dead-methods.c \
	mono-profiler/runtime/internal/dead-methods.h \
	mono-profiler/runtime/internal/exception-hook.c \
	mono-profiler/runtime/internal/exception-hook.h \
	mono-profiler/runtime/internal/finalizer-queue.c \
	mono-profiler/runtime/internal/finalizer-queue.h \
	mono-profiler/runtime/internal/free-method.c \
	mono-profiler/runtime/internal/free-method.h \
	mono-profiler/runtime/internal/gc-handles.c \
	mono-profiler/runtime/internal/gc-handles.h \
	mono-profiler/runtime/internal/sequence-points.c \
	mono-profiler/runtime/internal/sequence-points.h \
	mono-profiler/runtime/internal/thread-info.c \
	mono-profiler/runtime/internal/thread-info.h \
	mono-profiler/runtime/internal/transitions.c \
	mono-profiler/runtime/internal/transitions.h \
	mono-profiler/runtime/mono-api.c \
	mono-profiler/runtime/mono-api.h \
	mono-profiler/runtime/mono-functions.h \
	mono-profiler/runtime/names.c \
	mono-profiler/runtime/names.h \
	mono-profiler/runtime/native-stack.c \
	mono-profiler/runtime/native-stack.h \
	mono-profiler/runtime/native-symbols.c \
	mono-profiler/runtime/native-symbols.h \
	mono-profiler/runtime/object-size.h \
	mono-profiler/runtime/registers.h \
	mono-profiler/runtime/scheduler-state.c \
	mono-profiler/runtime/scheduler-state.h \
	mono-profiler/runtime/stack-copy.c \
	mono-profiler/runtime/stack-copy.h \
	mono-profiler/runtime/stack-walker.c \
	mono-profiler/runtime/stack-walker.h \
	mono-profiler/runtime/syscall-restart.c \
	mono-profiler/runtime/syscall-restart.h \
	mono-profiler/runtime/thread-registry.c \
	mono-profiler/runtime/thread-registry.h \
	mono-profiler/runtime/thread-signal.c \
	mono-profiler/runtime/thread-signal.h \
	mono-profiler/runtime/tools-thread.c \
	mono-profiler/runtime/tools-thread.h \
	mono-profiler/runtime/unhandled-exception.c \
	mono-profiler/runtime/unhandled-exception.h \
	mono-profiler/runtime/visit.c \
	mono-profiler/runtime/visit.h

include mono-profiler/host/Makefile.inc

# "perfc run" puts this folder on the library path, so it holds nothing but perfc's own.
install-exec-hook:
	$(MKDIR_P) "$(DESTDIR)$(pkglibdir)"
	$(LN_S) -f ../libmono-profiler-perfc.so "$(DESTDIR)$(pkglibdir)/libmono-profiler-perfc.so"

uninstall-hook:
	rm -f "$(DESTDIR)$(pkglibdir)/libmono-profiler-perfc.so"
