/* Charts of the history, which samples the main metrics over the whole run. */

/** @typedef {{label: string, colour: string, values: Figure[]}} Line */

/**
 * The history of the whole run, with the timeline's sample of each second where it has them.
 * @param {PerfcReport} report
 */
function mergeHistory({ history, timeline }) {
    const sources = timeline ? [history, timeline.history] : [history];
    const byTime = new Map(sources.flatMap((source) => source["process.wall_ns"].map((ns, index) => [ns ?? 0, { source, index }])));
    const samples = [...byTime].sort(([a], [b]) => a - b);
    return Object.fromEntries(Object.keys(history).map((metric) => [metric, samples.map(([, { source, index }]) => source[metric][index])]));
}

/** @param {PerfcReport} report */
function sampleSeconds(report) {
    return report.history["process.wall_ns"].map((ns) => (ns ?? 0) / NS_PER_SECOND);
}

/**
 * How fast a counter rose, per second, in the interval that ends at each sample.
 * @param {PerfcReport} report
 * @param {string} metric
 * @param {number} [factor]
 */
function rateOf(report, metric, factor = 1) {
    const seconds = sampleSeconds(report), values = report.history[metric];
    /** @param {number} i */
    const rate = (i) => {
        const gain = difference(values[i], values[i - 1]), span = seconds[i] - seconds[i - 1];
        return gain != null && span > 0 ? (factor * gain) / span : null;
    };
    return values.map((_, i) => rate(Math.max(i, 1)));
}

/**
 * @param {PerfcReport} report
 * @param {Line[]} lines
 * @param {Unit} unit
 * @param {{stepped?: boolean, height?: number}} [style] rates are stepped: each holds for a whole interval
 */
function historyChart(report, lines, unit, { stepped = false, height = 170 } = {}) {
    const seconds = sampleSeconds(report), known = lines.flatMap((line) => line.values.filter((value) => value != null));
    if (seconds.length < 2) return remark("The run was too short for a chart.");
    if (known.length === 0) return remark("Not measured in this process.");

    const top = uPlot.rangeNum(0, Math.max(...known) || (unit === "bytes" ? 1000 : 1), 0.1, true)[1];
    const series = lines.map((line, i) => ({
        stroke: colour(line.colour),
        fill: i === 0 ? colour(line.colour, "22") : undefined,
        width: 1.5,
        points: { show: false },
        ...(stepped && { paths: uPlot.paths.stepped?.({ align: -1 }) }),
    }));
    /** @param {Plot} plot */
    const describe = (plot) => {
        const at = plot.posToVal(plot.cursor.left ?? 0, "x");
        const i = stepped ? seconds.findIndex((second) => second >= at) : plot.cursor.idx ?? -1;
        return i < 0 ? [] : [formatRunTime(report, stepped ? at : seconds[i]),
            ...lines.map((line) => `${line.label}: ${show(line.values[i], unit)}`)];
    };
    const yAxis = valueAxis(unit, unit === "count" && !stepped
        ? { filter: (_, splits) => splits.map((value) => (Number.isInteger(value) ? value : null)) } : {});
    return chart({ ...overTime(report, yAxis, { range: [0, top] }), height, series: [{}, ...series] },
        [seconds, ...lines.map((line) => line.values)], describe);
}

/**
 * @param {PerfcReport} report
 * @param {string} title
 * @param {string} metric
 * @param {Unit} unit percent makes a share of the time from a counter of nanoseconds
 */
function rateCard(report, title, metric, unit) {
    /* Older reports charge a whole pause to the interval in which it ended. */
    const limit = metric === "gc.pause.total_ns" ? 100 : Infinity;
    const values = rateOf(report, metric, unit === "percent" ? 100 / NS_PER_SECOND : 1)
        .map((rate) => (rate == null ? null : Math.min(rate, limit)));
    return card(title, null, historyChart(report, [{ label: title, colour: "accent", values }], unit, { stepped: true }));
}

/** @param {Subject} subject */
function memorySection({ report }) {
    const lines = [
        { label: "in use", colour: "accent", values: report.history["gc.heap.used_bytes"] },
        { label: "after the last collection", colour: "background", values: report.history["gc.heap.retained_bytes"] },
        { label: "committed", colour: "faint", values: report.history["gc.heap.committed_bytes"] },
    ];
    return section("memory", "Memory", el("div", "halves",
        card("Heap", el("div", "row", ...lines.map((line) => colourKey(line.label, line.colour))), historyChart(report, lines, "bytes")),
        rateCard(report, "Allocation per second", "gc.allocated_bytes", "bytes")));
}

/** @param {Subject} subject */
function growthSection({ report, metrics, growth, growth_explanation }) {
    const cards = growth.map(({ title, metric, growing }) => {
        const { unit, help } = metrics[metric];
        const line = { label: title, colour: growing ? "warning" : "accent", values: report.history[metric] };
        const latest = el("div", "row", growing && el("span", "badge warning", "growing"),
            el("strong", "", show(report.metrics[metric], unit)));
        const early = metric === "gc.heap.retained_bytes" && report.metrics["gc.pause.count"] === 0;
        const made = card(capitalize(title), latest,
            early ? remark("Known once there has been a collection.") : historyChart(report, [line], unit, { height: 120 }));
        made.firstElementChild?.setAttribute("title", help);
        return made;
    });
    return section("growth", "Growth", growth_explanation && remark(growth_explanation), el("div", "thirds", ...cards));
}

/** @param {Subject} subject */
function activitySection({ report }) {
    const threads = { label: "Threads", colour: "accent", values: report.history["threads.live"] };
    return section("activity", "Activity", el("div", "halves",
        rateCard(report, "CPU, as a share of one core", "process.cpu_ns", "percent"),
        rateCard(report, "Methods compiled per second", "jit.methods", "count"),
        rateCard(report, "Exceptions per second", "exceptions.thrown", "count"),
        card("Threads", null, historyChart(report, [threads], "count"))));
}
