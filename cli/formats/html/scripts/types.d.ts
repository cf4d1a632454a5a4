/* The two JSON documents in the page: the report, as far as the scripts read it, and what view.c adds. */

declare const uPlot: typeof import("uplot");
type Plot = import("uplot");
type PlotOptions = import("uplot").Options;
type PlotAxis = import("uplot").Axis;

type Figure = number | null;
type Unit = "count" | "bytes" | "ns" | "percent" | "id";
type Row = Record<string, any>;
type Child = Node | string | null | undefined | false;

interface Histogram {
    count: number;
    total_ns: number;
    max_ns: number;
    p50_ns: Figure;
    p99_ns: Figure;
    buckets: Record<string, number>;
}

interface Pause {
    start_ns: number;
    start_unix_ns: Figure;
    duration_ns: number;
    index: Figure;
    kind: string;
    reason: string | null;
}

interface Phase {
    count: number;
    metrics: Record<string, Figure>;
    worst: Record<string, Figure>;
    percentiles_ns?: Record<string, Figure>;
    worst_passes?: { index: number; start_ns: number; wall_ns: number; metrics: Record<string, Figure> }[];
}

interface PerfcReport {
    process: {
        pid: Figure;
        name: string | null;
        state: string;
        runtime: string | null;
        gc: string | null;
        command: string[];
        exit_status: Figure;
        lost_others: Figure;
        shutdown_start_ns: Figure;
        ending: { kind: string; signal: Figure; exception: { type: string; message: string | null; stack: string[] } | null } | null;
        start_ns: Figure;
        start_unix_ns: Figure;
        seen_unix_ns: Figure;
    };
    metrics: Record<string, Figure>;
    history: Record<string, Figure[]>;
    gc: { recent: Row[]; worst_pauses: Pause[]; pauses: Record<string, Histogram> };
    phases: Record<string, Phase>;
    timeline?: { history: Record<string, Figure[]> };
    frames: string[];
    census: { number: number; start_unix_ns: Figure; types: Row[] } | null;
    others: PerfcReport[];
    [family: string]: any;
}

interface Finding {
    level: "alarm" | "warning" | "note";
    title: string;
    text: string;
    place: string | null;
}

interface ProcessView {
    findings: Finding[];
    growth: { title: string; metric: string; growing: boolean }[];
    growth_explanation: string | null;
    /* Added frame names, and by report key the folded frames of each stack, or null if folding leaves it as it is. */
    folded?: { names: string[] } & Record<string, (number[] | null)[]>;
    program_methods?: Record<string, Row[]>;
    stops: Pause[];
    complete_since_ns: Figure;
    last_seen_unix_ns: Figure;
}

interface TableInfo {
    title: string;
    family: string;
    key: string;
    name: string;
    detail: string | null;
    columns: { key: string; unit: Unit }[];
}

/* A row of profile-kind-list.h. */
interface ProfileKind {
    key: string;
    heading: string;
    title: string;
    unit: Unit;
    type_prefix: string | null;
    weight_key: string;
    count_key: string;
}

/* Parallel arrays: time_ns, thread_id, stack, and the kind's weight and count. */
type ProfileEvents = Record<string, number[]>;

interface View {
    profile_kinds: ProfileKind[];
    metrics: Record<string, { unit: Unit; help: string }>;
    tables: TableInfo[];
    kinds: Record<string, string>;
    processes: ProcessView[];
}

/* All that is known about the process on show. */
type Subject = ProcessView & Omit<View, "processes"> & { report: PerfcReport; filters: ProfileFilters };

/* The two documents of the page of "perfc heap". */
type HeapReport = NonNullable<PerfcReport["census"]> & {
    process: { name: string | null };
    roots: Row[];
    retention?: Row[];
    grown_paths: Row[] | null;
};

interface HeapView {
    heading: string;
    names: string[];
    stacks: { frames: number[]; weight: number }[];
}
