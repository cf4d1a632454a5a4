/* What the charts share: uPlot in the page's colours, sized to its card, with a tooltip. */

const AXIS_FONT = "11px system-ui, sans-serif";
const SECOND_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600,
    1800, 3600, 7200, 21600, 43200, 86400, 172800, 604800, 2419200, 9676800, 31536000];

/** @type {{plot: Plot, observer: ResizeObserver}[]} */
const charts = [];

/**
 * A function, so that a chart takes the new colour when the page turns light or dark.
 * @param {string} name of a variable in page.css
 * @param {string} [alpha] two hexadecimal digits
 */
function colour(name, alpha = "") {
    return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;
}

/**
 * @param {(value: number, step: number) => string} label
 * @param {PlotAxis} [options]
 * @returns {PlotAxis}
 */
function axis(label, options) {
    return {
        font: AXIS_FONT,
        stroke: colour("muted"),
        grid: { stroke: colour("rule"), width: 1 },
        ticks: { show: false },
        values: (_, splits, _axis, _space, step) => splits.map((value) => (value == null ? "" : label(value, step))),
        ...options,
    };
}

/**
 * @param {Unit} unit
 * @param {PlotAxis} [options]
 */
function valueAxis(unit, options) {
    return axis((value) => showRound(value, unit), { size: 58, space: 28, ...options });
}

/**
 * @param {number} seconds
 * @param {number} step between ticks, which gives the unit
 */
function timeLabel(seconds, step) {
    const [size, suffix] = step >= 86400 ? [86400, "d"] : step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];
    return `${Number((seconds / size).toFixed(3))} ${suffix}`;
}

/**
 * 1, 10, 100 and so on between two positive numbers, with 2 and 5 times each where there is room.
 * @param {number} least
 * @param {number} most
 * @param {number} room how many ticks fit
 */
function logTicks(least, most, room) {
    const multiples = 3 * Math.log10(most / least) <= room ? [1, 2, 5] : [1];
    const ticks = [];
    for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power++)
        ticks.push(...multiples.map((multiple) => multiple * 10 ** power));
    return ticks.filter((tick) => tick >= least && tick <= most);
}

/**
 * @param {Unit} unit
 * @returns {PlotAxis}
 */
function logAxis(unit) {
    return valueAxis(unit, { splits: (_, _axis, least, most) => logTicks(least, most, 9), filter: (_, splits) => splits });
}

/**
 * @param {Omit<PlotOptions, "width">} options
 * @param {import("uplot").AlignedData} data
 * @param {(plot: Plot) => string[]} describe the lines of the tooltip, for where the cursor is
 */
function chart(options, data, describe) {
    const tip = el("div", "tip"), holder = el("div", "plot");
    /** @param {Plot} plot */
    const showTip = (plot) => {
        const left = plot.cursor.left ?? -1, width = plot.over.clientWidth;
        tip.textContent = left < 0 || !plot.over.matches(":hover") ? "" : describe(plot).map(visible).join("\n");
        tip.style.left = left < width / 2 ? `${left + 12}px` : "";
        tip.style.right = left < width / 2 ? "" : `${width - left + 12}px`;
    };
    const plot = new uPlot(
        { width: 200, legend: { show: false }, padding: [8, 14, 0, 0], ...options, hooks: { ...options.hooks, setCursor: [showTip] } },
        data, holder);
    plot.over.append(tip);
    const observer = new ResizeObserver(() => plot.setSize({ width: holder.clientWidth || 200, height: options.height }));
    observer.observe(holder);
    charts.push({ plot, observer });
    return holder;
}

/**
 * The offset into the run, above the time of day.
 * @param {PerfcReport} report
 */
function createTimeAxis(report) {
    /** @type {(seconds: number, step: number) => string} */
    const formatTick = (seconds, step) => {
        const unixNs = getUnixNs(report, seconds);
        const clock = unixNs == null ? "" : formatClockTime(unixNs, step >= 21600, step < 1);
        return `${timeLabel(seconds, step)}\n${step >= 21600 ? clock.slice(5, 16) : clock}`;
    };
    return axis(formatTick, { size: 40, space: 84, incrs: SECOND_STEPS, grid: { show: false } });
}

/**
 * The options of a chart whose x is seconds into the run, and follows the selected time range.
 * @param {PerfcReport} report
 * @param {PlotAxis} yAxis
 * @param {import("uplot").Scale} yScale
 * @returns {Pick<PlotOptions, "scales" | "axes" | "cursor" | "hooks" | "padding">}
 */
function overTime(report, yAxis, yScale) {
    return {
        padding: [8, 38, 0, 0],
        scales: { x: { time: false, range: () => [timeRange.min, timeRange.max] }, y: yScale },
        axes: [createTimeAxis(report), yAxis],
        cursor: {
            y: false,
            points: { show: false },
            sync: { key: "time", filters: { pub: (type) => type === "mousemove" } },
            bind: { mousedown: () => null, dblclick: () => null },
        },
        hooks: { init: [bindRangeInput] },
    };
}

function dropCharts() {
    for (const { plot, observer } of charts.splice(0)) {
        observer.disconnect();
        plot.destroy();
    }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    for (const { plot } of charts) plot.redraw(false, true);
});
