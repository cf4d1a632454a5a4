/* Pauses: each one that is still known by its time, and the totals of the whole run. */

const HOVER_REACH = 24; // pixels

/**
 * A column of times on the monotonic clock, shown as time into the run.
 * @param {PerfcReport} report
 * @param {string} key
 * @returns {Column}
 */
function timeColumn(report, key) {
    return { heading: "at", unit: "ns", value: (row) => difference(row[key], report.process.start_ns) };
}

/**
 * @param {Subject} subject
 * @returns {Column}
 */
function kindColumn({ kinds }) {
    return { heading: "kind", value: (row) => kinds[row.kind], cell: (row) => colourKey(kinds[row.kind] ?? "-", row.kind) };
}

/**
 * Says which pauses the chart has, and which it cannot have.
 * @param {Subject} subject
 */
function pauseCoverage({ report, stops, complete_since_ns }) {
    const { pauses } = report.gc;
    if (stops.length >= pauses.any.count) return `Every pause of the run is shown: ${show(stops.length, "count")}.`;
    const others = pauses.other.count - stops.filter((stop) => stop.kind === "other").length;
    return [
        `${show(stops.length, "count")} of ${show(pauses.any.count, "count")} pauses are shown.`,
        complete_since_ns != null && `The collections since ${formatRunTime(report, secondsIntoRun({ report }, complete_since_ns))} are all kept. ` +
            "Before that, in the shade, are only the longest pauses, and a line for the mean pause per collection.",
        others > 0 && `Left out are ${show(others, "count")} shorter stops that were not collections.`,
        "The other figures and charts count every pause.",
    ].filter(Boolean).join(" ");
}

/**
 * The pause per collection between each two samples of the history, up to a time.
 * @param {PerfcReport} report
 * @param {number} until in seconds into the run
 */
function meanPauses(report, until) {
    const seconds = sampleSeconds(report), paused = rateOf(report, "gc.pause.total_ns");
    const rates = ["ephemeral", "full_blocking", "background"].map((kind) => rateOf(report, `gc.${kind}.count`));
    return seconds
        .map((second, i) => ({ from: seconds[i - 1], to: Math.min(second, until),
            ns: (paused[i] ?? 0) / rates.reduce((sum, rate) => sum + (rate[i] ?? 0), 0) }))
        .filter(({ from, to, ns }) => from < to && ns > 0 && Number.isFinite(ns));
}

/**
 * Draws the part of the run whose collections are no longer kept.
 * @param {Plot} plot
 * @param {number} until
 * @param {ReturnType<typeof meanPauses>} means
 */
function drawPast(plot, until, means) {
    const { ctx, bbox: { left, top, width, height } } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(left, top, Math.min(Math.max(plot.valToPos(until, "x", true) - left, 0), width), height);
    ctx.fillStyle = colour("faint", "22")();
    ctx.fill();
    ctx.clip();
    ctx.beginPath();
    means.forEach(({ from, to, ns }, i) => {
        const y = plot.valToPos(ns, "y", true);
        ctx[means[i - 1]?.to === from ? "lineTo" : "moveTo"](plot.valToPos(from, "x", true), y);
        ctx.lineTo(plot.valToPos(to, "x", true), y);
    });
    ctx.strokeStyle = colour("muted")();
    ctx.lineWidth = 1.5 * devicePixelRatio;
    ctx.stroke();
    ctx.restore();
}

/**
 * @param {Pick<Subject, "report">} subject
 * @param {number} ns on the monotonic clock
 */
function secondsIntoRun({ report }, ns) {
    return Math.max(ns - getOriginNs(report), 0) / NS_PER_SECOND;
}

/** @param {Subject} subject */
function pauseChart(subject) {
    const { report, stops, kinds, complete_since_ns } = subject;
    const seconds = stops.map((stop) => secondsIntoRun(subject, stop.start_ns));
    const heights = stops.map((stop) => Math.max(stop.duration_ns, 1));
    const past = secondsIntoRun(subject, complete_since_ns ?? 0), means = meanPauses(report, past);
    const levels = [...heights, ...means.map((mean) => mean.ns)];
    const options = overTime(report, logAxis("ns"),
        { distr: 3, range: [Math.min(...levels) / 2, Math.max(...levels) * 2] });
    const series = Object.keys(kinds).map((kind) => ({
        stroke: colour(kind),
        paths: () => null,
        points: { show: true, size: 7, width: 1, stroke: colour(kind), fill: colour(kind, "99") },
    }));

    /** @param {Plot} plot */
    const describe = (plot) => {
        const { left = 0, top = 0 } = plot.cursor;
        const distances = seconds.map((second, i) => Math.hypot(plot.valToPos(second, "x") - left, plot.valToPos(heights[i], "y") - top));
        const nearest = distances.indexOf(Math.min(...distances)), stop = stops[nearest];
        if (distances[nearest] > HOVER_REACH) {
            const at = plot.posToVal(left, "x"), mean = means.find(({ from, to }) => from <= at && at < to);
            return mean ? [`at ${duration(at * NS_PER_SECOND)}`, `mean pause per collection: ${duration(mean.ns)}`] : [];
        }
        return [
            `${duration(stop.duration_ns)} at ${duration(seconds[nearest] * NS_PER_SECOND)}`,
            kinds[stop.kind] + (stop.index == null ? "" : ` #${stop.index}`),
            ...(stop.reason ? [stop.reason] : []),
            showDate(getUnixNs(report, seconds[nearest]), true),
        ];
    };
    const drawClear = [(/** @type {Plot} */ plot) => drawPast(plot, past, means)];
    return chart({ ...options, hooks: { ...options.hooks, drawClear }, height: 220, series: [{}, ...series] },
        [seconds, ...Object.keys(kinds).map((kind) => stops.map((stop, i) => (stop.kind === kind ? heights[i] : null)))], describe);
}

/**
 * In a long run the collections that are kept take up too little of the chart to drag over.
 * @param {Subject} subject
 */
function zoomToKept(subject) {
    const { stops, complete_since_ns } = subject, last = stops[stops.length - 1];
    if (complete_since_ns == null || !last) return null;
    const from = secondsIntoRun(subject, complete_since_ns), to = secondsIntoRun(subject, last.start_ns + last.duration_ns);
    const margin = (to - from) / 50;
    return el("button", { className: "link", onclick: () => timeRange.select(from - margin, to + margin) }, "Zoom to the last collections");
}

/** @param {Subject} subject */
function kindsSeen({ report, kinds }) {
    return Object.keys(kinds).filter((kind) => report.gc.pauses[kind].count > 0);
}

/** @param {Subject} subject */
function kindKeys(subject) {
    return el("div", "row", ...kindsSeen(subject).map((kind) => colourKey(subject.kinds[kind], kind)));
}

/** @param {Subject} subject */
function kindsTable(subject) {
    const { gc, metrics } = subject.report;
    const rows = kindsSeen(subject).map((kind) => ({ ...gc.pauses[kind], kind, collections: metrics[`gc.${kind}.count`] }));
    return table([kindColumn(subject), column("collections", "count", "count"), column("count", "count", "pauses"),
        ...["p50_ns", "p99_ns", "max_ns", "total_ns"].map((key) => column(key, "ns"))], rows);
}

/** @param {Subject} subject */
function worstPausesTable(subject) {
    return table([column("duration_ns", "ns", "pause"), column("suspend_ns", "ns", "to stop"), timeColumn(subject.report, "start_ns"),
        kindColumn(subject), column("index", "count"), column("reason")], subject.report.gc.worst_pauses, 5);
}

/** @param {Subject} subject */
function pausesSection(subject) {
    const { report, stops } = subject;
    if (stops.length === 0)
        return section("pauses", "Pauses",
            remark(report.metrics["gc.pause.count"] === 0 ? "The program was never paused." : "No pause was recorded."));
    return section("pauses", "Pauses",
        card("Pauses over time", kindKeys(subject), pauseChart(subject),
            el("p", { id: "coverage", className: "muted" }, pauseCoverage(subject), " Drag to select a time range; double-click to reset it. ",
                zoomToKept(subject))),
        el("div", "halves",
            card("Distribution", kindKeys(subject), distributionChart(subject)),
            rateCard(report, "Share of time paused", "gc.pause.total_ns", "percent"),
            card("By kind", null, kindsTable(subject),
                remark("A background collection pauses twice, and may share a pause with another collection.")),
            card("Worst pauses", null, worstPausesTable(subject))));
}
