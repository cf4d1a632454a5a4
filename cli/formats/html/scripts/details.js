/* The tables: phases, every table in counters/model/table-list.c, the recent collections and the metrics. */

const MOST_NARROW_COLUMNS = 4; // a table with more takes the whole width

/**
 * Leaves out the metrics that are 0 in every phase.
 * @param {Subject} subject
 * @param {"metrics" | "worst"} figures
 */
function phasesTable({ report, metrics }, figures) {
    const phases = Object.entries(report.phases);
    const moved = Object.keys(phases[0][1].metrics).filter((name) => phases.some(([, totals]) => totals.metrics[name] !== 0));
    const columns = moved.map((name) => column(name, metrics[name].unit, name === "process.wall_ns" ? "time" : undefined));
    return table([column("phase"), column("count", "count", "passes"), ...columns],
        phases.map(([phase, totals]) => ({ ...totals[figures], phase, count: totals.count })));
}

/** @param {Subject} subject */
function phasesSection(subject) {
    const phases = Object.values(subject.report.phases);
    return section("phases", "Phases",
        phases.length > 0 && Object.assign(card("Totals", null, phasesTable(subject, "metrics")), { id: "phase-totals" }),
        phases.some((phase) => phase.count > 1) && card("The most in one pass", null, phasesTable(subject, "worst")),
        createPercentilesCard(subject), createSlowPassesCard(subject));
}

/**
 * The name of a thread, which leads to its samples if it has any.
 * @param {ProfileFilters} filters
 * @returns {Column}
 */
function createThreadColumn(filters) {
    /** @param {Row} row */
    const cell = ({ id, name }) => (filters.findThreadOption(id) > 0
        ? el("button", { className: "link", title: "Filter the profiles by this thread", onclick: () => filters.showThread(id) }, name || "(unnamed)")
        : name);
    return { ...column("name"), cell };
}

/**
 * @param {Subject} subject
 * @param {TableInfo} info
 */
function listedTable({ report, filters }, { title, family, key, name, detail, columns }) {
    /** @type {Row[]} */
    const rows = report[family][key];
    if (rows.length === 0 || family === "allocations") return null; // those have a section of their own
    const figures = columns.map(({ key, unit }) => (unit === "id" && key.endsWith("_ns") ? timeColumn(report, key) : column(key, unit)));
    const profile = filters.sections.get(family);
    const nameColumn = family === "threads" ? createThreadColumn(filters)
        : profile && name === "type" ? profile.createFrameColumn(name, profile.kind.type_prefix ?? "") : column(name);
    const all = [nameColumn, ...figures, ...(detail ? [column(detail)] : [])];
    const made = Object.assign(card(title, null, table(all, rows)), { id: `${family}.${key}` });
    made.classList.toggle("wide", all.length > MOST_NARROW_COLUMNS);
    return made;
}

/**
 * A card that is filled when it is first opened.
 * @param {string} id
 * @param {string} title
 * @param {() => Node} make
 */
function foldedCard(id, title, make) {
    const details = el("details", { id, className: "card" }, el("summary", "", title));
    details.addEventListener("toggle", () => details.append(make()), { once: true });
    return details;
}

/** @param {Subject} subject */
function collectionsTable(subject) {
    const { report } = subject;
    /** @param {Row} row */
    const paused = (row) => (row.pauses_ns.length ? row.pauses_ns[0] + (row.pauses_ns[1] ?? 0) : null);
    return table([column("index", "count"), timeColumn(report, "start_ns"), kindColumn(subject), column("reason"),
        { heading: "paused", unit: "ns", value: paused }, column("concurrent_ns", "ns"),
        ...["promoted_bytes", "heap_used_bytes", "heap_committed_bytes"].map((key) => column(key, "bytes"))],
    [...report.gc.recent].reverse(), 20);
}

/** @param {Subject} subject */
function metricsTable({ report, metrics }) {
    const rows = Object.entries(metrics).map(([metric, info]) => ({ ...info, metric, value: report.metrics[metric] }));
    return table([column("metric"), { ...column("value", "count"), cell: (row) => show(row.value, row.unit) },
        column("help", undefined, "meaning")], rows, Infinity);
}

/** @param {Subject} subject */
function tablesSection(subject) {
    const { report, tables } = subject, recent = report.gc.recent.length;
    /** @param {HTMLElement | null} made */
    const isWide = (made) => Number(made?.classList.contains("wide") ?? false);
    return section("tables", "Tables",
        el("div", "tables", ...tables.map((info) => listedTable(subject, info)).sort((a, b) => isWide(a) - isWide(b))),
        recent > 0 && foldedCard("gc.recent", `The last collections (${recent})`, () => collectionsTable(subject)),
        foldedCard("metrics", "Every metric", () => metricsTable(subject)));
}
