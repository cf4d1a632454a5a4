# Alerts for the metrics of "perfc serve". The thresholds suit a server; change them to suit yours.
groups:
  - name: perfc
    rules:
      - record: mono:gc_pauses_over_a_second:total
        expr: mono_gc_pause_seconds_count - ignoring (le) mono_gc_pause_seconds_bucket{le="1.073741824"}

      # Mono does not shut down on SIGTERM, so a program that has no handler for it dies at every restart.
      - alert: MonoProcessDied
        expr: mono_process_state{state="died"} == 1 and ignoring (state) time() - mono_process_last_seen_time_seconds < 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} died"
          description: "On {{ $labels.instance }}, run: perfc report {{ $labels.pid }}"

      - alert: MonoProcessSilent
        expr: >
          timestamp(mono_process_last_seen_time_seconds) - mono_process_last_seen_time_seconds > 30
          and ignoring (state) mono_process_state{state="running"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} has shown no sign of life for {{ $value | humanizeDuration }}"
          description: "Process {{ $labels.pid }} is stopped, frozen or starved of CPU."

      # A process goes on refreshing its figures while it is paused.
      - alert: MonoStuckInPause
        expr: mono_process_last_seen_time_seconds - mono_gc_pause_start_time_seconds > 10
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} has been in one pause for {{ $value | humanizeDuration }}"
          description: "The collector is waiting for a thread to stop, or the heap is swapped out."

      - alert: MonoLongPause
        expr: increase(mono:gc_pauses_over_a_second:total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} paused for over a second ({{ $labels.kind }})"
          description: "perfc report {{ $labels.pid }} lists the worst pauses with their reasons."

      - alert: MonoOftenPaused
        expr: rate(dotnet_gc_pause_time_seconds_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} is paused for {{ $value | humanizePercentage }} of the time"
          description: "perfc top {{ $labels.pid }} shows the kind of collection, and the threads that allocate."

      - alert: MonoForcedCollections
        expr: rate(mono_gc_induced_collections_total[5m]) * 60 > 10
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.name }} forces {{ $value | humanize }} collections a minute"
          description: "perfc report {{ $labels.pid }} names the callers of GC.Collect."

      # The live heap changes only at a major collection. One step up meets the condition for an hour, so "for" is longer.
      - alert: MonoHeapGrowing
        expr: >
          min_over_time(mono_gc_heap_live_bytes[30m])
          > 1.25 * min_over_time(mono_gc_heap_live_bytes[30m] offset 1h) + 50e6
          and mono_gc_heap_live_bytes
        for: 75m
        labels: {severity: warning}
        annotations:
          summary: "The heap of {{ $labels.name }} keeps growing"
          description: "Major collections now leave at least {{ $value | humanize }}B in process {{ $labels.pid }}."

      # Dropped methods count as live until a major collection, so a rise must outlast one.
      - alert: MonoDynamicMethodsPilingUp
        expr: >
          min_over_time(mono_dynamic_methods_live[30m])
          > min_over_time(mono_dynamic_methods_live[30m] offset 1h) + 5000
          and mono_dynamic_methods_live
          and ignoring (gc_heap_generation) increase(dotnet_gc_collections_total{gc_heap_generation="gen2"}[2h]) > 0
        for: 75m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} keeps ever more dynamic methods"
          description: "perfc report {{ $labels.pid }} names the sites that make them."

      - alert: MonoDynamicAssembliesPilingUp
        expr: >
          min_over_time(mono_loader_live_dynamic_assemblies[30m])
          > min_over_time(mono_loader_live_dynamic_assemblies[30m] offset 30m) + 50
          and mono_loader_live_dynamic_assemblies
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} keeps building assemblies"
          description: "They are freed only with their domain. An XmlSerializer that is not cached is a common cause."

      - alert: MonoExceptionStorm
        expr: rate(mono_exceptions_thrown_total[5m]) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} throws {{ $value | humanize }} exceptions a second"
          description: "mono_exceptions_by_type_total tells which."

      - alert: MonoDeadlock
        expr: mono_stalled{kind="deadlock"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} has a deadlock"
          description: "perfc report {{ $labels.pid }} names the threads, their locks and their methods."

      - alert: MonoLockConvoy
        expr: mono_stalled{kind="lock_convoy"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has threads queueing for one lock"
          description: "perfc report {{ $labels.pid }} names the lock, its owner and the waiting method."

      - alert: MonoThreadPoolStarved
        expr: mono_stalled{kind="threadpool_starvation"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has work queued behind blocked workers"
          description: "perfc report {{ $labels.pid }} names the method in which the workers are blocked."

      - alert: MonoFinalizerBlocked
        expr: mono_stalled{kind="blocked_finalizer"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has a finalizer that does not return"
          description: "perfc report {{ $labels.pid }} names it. No other object is finalized meanwhile, so memory grows."

      - alert: PerfcCannotReadProcess
        expr: perfc_unreadable_segments > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "perfc serve on {{ $labels.instance }} leaves out {{ $value }} processes"
          description: "perfc ps says why. After an upgrade, restart the exporter and the programs."
