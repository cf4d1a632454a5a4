/* The top of the page: which process this is, the findings, the main figures, and the other processes. */

/**
 * @param {Subject} subject
 * @param {number} processes how many the page has
 */
function pageHeader({ report: { process }, last_seen_unix_ns }, processes) {
    const facts = [
        `pid ${show(process.pid, "id")}`,
        process.runtime && `Mono ${process.runtime}`,
        process.gc && `${process.gc} collector`,
        `started ${showDate(process.start_unix_ns)}`,
        process.exit_status && `the command ended with status ${process.exit_status}`,
        process.ending?.kind === "exec" && "ended by exec",
        process.ending?.signal != null && `ended by signal ${process.ending.signal}`,
        process.ending?.kind === "crash" && "terminated by Mono after a fatal error",
        process.state === "running" && process.shutdown_start_ns != null && "shutting down",
        process.state !== "exited" && `last seen ${showDate(last_seen_unix_ns)}`,
    ];
    return el("header", "",
        el("div", "row", el("h1", "", process.name ?? "(unnamed)"), el("span", `badge ${process.state}`, process.state),
            processes > 1 && el("a", { href: "#processes" }, `one of ${show(processes, "count")} processes`)),
        remark(facts.filter(Boolean).join(" \u00b7 ")),
        el("p", "command", process.command.join(" ")));
}

/** @param {Finding} finding */
function findingCard({ level, title, text, place }) {
    return el("div", `card finding ${level}`,
        el("h3", "", place ? el("a", { href: `#${place}` }, title) : title), el("p", "", text));
}

/** @param {PerfcReport} report */
function createExceptionCard({ process }) {
    const exception = process.ending?.exception;
    return exception && el("div", "card finding alarm", el("h3", "", `Unhandled ${exception.type}`),
        el("p", "", exception.message), el("pre", "stack-trace", exception.stack.join("\n")));
}

/** @param {PerfcReport} report */
function createLostProcessesCard({ process: { lost_others } }) {
    return lost_others ? findingCard({ level: "warning", title: "The report is incomplete", place: null,
        text: `The records of ${show(lost_others, "count")} more Mono processes are missing.` }) : null;
}

/** @param {Subject} subject */
function mainFigures({ report, metrics }) {
    const value = report.metrics, wall = value["process.wall_ns"], allocated = value["gc.allocated_bytes"];
    /** @param {string} name */
    const metric = (name) => show(value[name], metrics[name].unit);
    const figures = [
        ["Run time", metric("process.wall_ns"), `CPU ${metric("process.cpu_ns")}`],
        ["Paused", metric("gc.pause.total_ns"), `${percentage(value["gc.pause.total_ns"], wall)} of the run`],
        ["Pause p99", metric("gc.pause.p99_ns"), `median ${metric("gc.pause.p50_ns")}`],
        ["Allocated", metric("gc.allocated_bytes"),
            `${show(allocated != null && wall ? (allocated * NS_PER_SECOND) / wall : null, "bytes")}/s`],
        ["Heap in use", metric("gc.heap.used_bytes"), `${metric("gc.heap.committed_bytes")} committed`],
        ["Peak resident", metric("process.rss_peak_bytes"), `latest ${metric("process.rss_bytes")}`],
    ];
    return el("div", "figures", ...figures.map(([label, figure, detail]) =>
        el("div", "card", remark(label), el("strong", "", figure), remark(detail))));
}

/** @param {Subject} subject */
function findingsSection(subject) {
    const cards = [createExceptionCard(subject.report), createLostProcessesCard(subject.report),
        ...subject.findings.map(findingCard)].filter(Boolean);
    return section("findings", "Findings",
        cards.length ? el("div", "findings", ...cards) : remark("Nothing stands out."), mainFigures(subject));
}

/**
 * @param {PerfcReport[]} reports
 * @param {number} current
 * @param {(position: number) => void} choose
 */
function processesSection(reports, current, choose) {
    /* The first report is the subject, which need not have started first. */
    const firstStart = Math.min(...reports.map((report) => report.process.start_ns ?? Infinity));
    const rows = reports.map((report, position) => ({ ...report.process, ...report.metrics, position,
        at_ns: difference(report.process.start_ns, firstStart) }));
    /** @param {Row} row */
    const chooser = (row) => el("button",
        { className: "link", ariaCurrent: row.position === current ? "true" : null, onclick: () => choose(row.position) },
        row.name ?? "(unnamed)");
    /** @type {Column[]} */
    const columns = [
        { ...column("name"), cell: chooser },
        { ...column("state"), cell: (row) => el("span", `badge ${row.state}`, row.state) },
        column("pid", "id"),
        column("at_ns", "ns", "started at"),
        column("process.wall_ns", "ns", "run time"),
        column("process.cpu_ns", "ns", "CPU"),
        column("gc.pause.total_ns", "ns", "paused"),
        column("gc.pause.max_ns", "ns", "worst pause"),
        column("gc.allocated_bytes", "bytes", "allocated"),
        column("process.rss_peak_bytes", "bytes", "peak resident"),
        { heading: "command", value: (row) => row.command.join(" "), cell: (row) => el("div", "command", row.command.join(" ")) },
    ];
    return section("processes", "Processes", reports.length > 1 && el("div", "card",
        remark(`The command started ${reports.length} Mono processes. Choose one to see it on this page.`),
        table(columns, rows, Math.max(FIRST_ROWS, current + 1))));
}
