/* The percentiles and the slowest passes of each phase. */

/** @param {Subject} subject */
function createPercentilesCard({ report }) {
    const rows = Object.entries(report.phases).filter(([, { count, percentiles_ns }]) => count > 1 && percentiles_ns?.p50 != null)
        .map(([phase, { percentiles_ns, worst }]) => ({ phase, ...percentiles_ns, max: worst["process.wall_ns"] }));
    const keys = Object.keys(rows[0] ?? {}).slice(1);
    return rows.length > 0 && card("Time of one pass", null, table([column("phase"), ...keys.map((key) => column(key, "ns"))], rows));
}

/** @param {Subject} subject */
function createSlowPassesCard({ report, filters }) {
    const rows = Object.entries(report.phases)
        .flatMap(([phase, { worst_passes = [] }]) => worst_passes.map((pass) => ({ ...pass.metrics, ...pass, phase })))
        .sort((a, b) => b.wall_ns - a.wall_ns);
    /** @param {Row} pass */
    const selectPass = ({ start_ns, wall_ns, thread_id }) => {
        const start = secondsIntoRun({ report }, start_ns);
        timeRange.select(start, start + wall_ns / NS_PER_SECOND);
        filters.showThread(thread_id);
    };
    /** @param {Row} pass */
    const createLink = (pass) =>
        el("button", { className: "link", title: "Select the time and thread of this pass", onclick: () => selectPass(pass) }, pass.phase);
    /** @param {Row} pass */
    const describeNested = ({ nested }) => nested.map((/** @type {Row} */ { phase, wall_ns }) => `${phase} ${show(wall_ns, "ns")}`).join(", ");
    const columns = [{ ...column("phase"), cell: createLink }, column("index", "count"), column("wall_ns", "ns", "time"),
        timeColumn(report, "start_ns"), column("gc.pause.total_ns", "ns", "paused"), column("jit.time_ns", "ns", "JIT"),
        column("gc.allocated_bytes", "bytes", "allocated"), { heading: "nested phases", value: describeNested }];
    return rows.length > 0 && Object.assign(card("Slowest passes", null, table(columns, rows)), { id: "slow-passes" });
}
