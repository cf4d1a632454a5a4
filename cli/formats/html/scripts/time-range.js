/* The selected time range, which every chart over time and every profile follows, and its controls. */

const MIN_RANGE_SECONDS = 0.0001;
const MIN_DRAG_PIXELS = 5;

/** @type {{label: string, title: string, keys: string[], apply: (range: TimeRange) => void}[]} */
const RANGE_COMMANDS = [
    { label: "\u2190", title: "Earlier", keys: ["ArrowLeft"], apply: (range) => range.pan(-0.25) },
    { label: "\u2192", title: "Later", keys: ["ArrowRight"], apply: (range) => range.pan(0.25) },
    { label: "+", title: "Zoom in", keys: ["+", "="], apply: (range) => range.scale(0.5) },
    { label: "\u2212", title: "Zoom out", keys: ["-"], apply: (range) => range.scale(2) },
    { label: "Reset", title: "Reset the time range", keys: ["0", "Escape"], apply: (range) => range.reset() },
];

/* In seconds since the start of the process. Dispatches "change". */
class TimeRange extends EventTarget {
    min = 0;

    /** @param {number} end of the run, in seconds */
    constructor(end) {
        super();
        this.max = this.end = Math.max(end, 0.001);
    }

    get isPartial() {
        return this.min > 0 || this.max < this.end;
    }

    /**
     * A range that crosses either end of the run is shifted to lie within it.
     * @param {number} min
     * @param {number} max
     */
    select(min, max) {
        const span = Math.min(Math.max(max - min, MIN_RANGE_SECONDS), this.end);
        this.min = Math.min(Math.max(min, 0), this.end - span);
        this.max = Math.min(this.min + span, this.end);
        this.dispatchEvent(new Event("change"));
    }

    reset() {
        this.select(0, this.end);
    }

    /** @param {number} fraction of the current span */
    pan(fraction) {
        const shift = fraction * (this.max - this.min);
        if (this.isPartial) this.select(this.min + shift, this.max + shift);
    }

    /** @param {number} factor by which the span changes around its centre */
    scale(factor) {
        const centre = (this.min + this.max) / 2, radius = (factor * (this.max - this.min)) / 2;
        if (2 * radius >= this.end - MIN_RANGE_SECONDS) this.reset();
        else this.select(centre - radius, centre + radius);
    }
}

/* Of the process on show. */
let timeRange = new TimeRange(0);

/**
 * The latest time in `report`, in seconds. Pauses and events can be later than the last sample of the metrics.
 * @param {Subject} subject
 */
function getRunSeconds({ report, stops, profile_kinds }) {
    const origin = getOriginNs(report);
    const times = [stops.at(-1)?.start_ns, ...profile_kinds.map(({ key }) => report[key]?.events?.time_ns.at(-1))];
    return Math.max(report.metrics["process.wall_ns"] ?? 0, report.history["process.wall_ns"].at(-1) ?? 0,
        ...times.map((ns) => (ns ?? origin) - origin)) / NS_PER_SECOND;
}

/**
 * The time on the monotonic clock of second 0.
 * @param {PerfcReport} report
 * @returns {number}
 */
function getOriginNs({ process, gc }) {
    return process.start_ns ?? Math.min(...[...gc.worst_pauses, ...gc.recent].map((record) => record.start_ns), Number.MAX_SAFE_INTEGER);
}

/**
 * @param {PerfcReport} report
 * @param {number} seconds since the start of the process
 */
function getUnixNs(report, seconds) {
    /* The nearest record gives the offset between the clocks, even if the system time was set during the run. */
    const ns = getOriginNs(report) + seconds * NS_PER_SECOND;
    let nearest = { start_ns: Infinity, start_unix_ns: NaN };
    for (const record of /** @type {Row[]} */ ([report.process, ...report.gc.worst_pauses, ...report.gc.recent])) {
        const { start_ns, start_unix_ns } = record;
        if (start_ns != null && start_unix_ns != null && Math.abs(start_ns - ns) < Math.abs(nearest.start_ns - ns))
            nearest = { start_ns, start_unix_ns };
    }
    return nearest.start_ns === Infinity ? null : nearest.start_unix_ns + (ns - nearest.start_ns);
}

/**
 * The time of day, or the offset into the run if the report has no clock times.
 * @param {PerfcReport} report
 * @param {number} seconds
 */
function formatRunTime(report, seconds) {
    const unixNs = getUnixNs(report, seconds);
    return unixNs == null ? duration(seconds * NS_PER_SECOND) : formatClockTime(unixNs, timeRange.end >= 86400, true);
}

/** @param {PerfcReport} report */
function describeTimeRange(report) {
    const { min, max, isPartial } = timeRange;
    return isPartial ? `${formatRunTime(report, min)} to ${formatRunTime(report, max)} (${duration((max - min) * NS_PER_SECOND)})` : "";
}

/** @param {PerfcReport} report */
function createRangeControls(report) {
    const label = el("output", "muted");
    const buttons = RANGE_COMMANDS.map(({ label, title, apply }) =>
        el("button", { className: "control", title, ariaLabel: title, onclick: () => apply(timeRange) }, label));
    timeRange.addEventListener("change", () => fill(label, [describeTimeRange(report)]));
    return [el("div", { id: "time-range", role: "group", ariaLabel: "Time range" }, ...buttons), label];
}

/**
 * Selects by mouse, touch or keyboard. uPlot's own drag ignores touch, and snaps to an edge when the pointer leaves.
 * @param {Plot} plot
 */
function bindRangeInput(plot) {
    const { over } = plot;
    /** @type {number | null} */
    let anchor = null;
    /** @param {PointerEvent} event */
    const getOffset = (event) => Math.min(Math.max(event.clientX - over.getBoundingClientRect().left, 0), over.clientWidth);
    /** @type {(left: number, width: number) => void} */
    const highlight = (left, width) => plot.setSelect({ left, width, top: 0, height: over.clientHeight }, false);

    Object.assign(over, { tabIndex: 0, role: "group", ariaLabel: "Chart over time. + and - zoom, the arrow keys pan, and 0 resets." });
    over.onpointerdown = (event) => {
        if (event.button !== 0) return;
        anchor = getOffset(event);
        over.setPointerCapture(event.pointerId);
    };
    over.onpointermove = (event) => {
        if (anchor !== null) highlight(Math.min(anchor, getOffset(event)), Math.abs(getOffset(event) - anchor));
    };
    over.onpointerup = over.onpointercancel = (event) => {
        const end = getOffset(event), start = anchor ?? end;
        anchor = null;
        highlight(0, 0);
        if (event.type === "pointerup" && Math.abs(end - start) >= MIN_DRAG_PIXELS)
            timeRange.select(plot.posToVal(Math.min(start, end), "x"), plot.posToVal(Math.max(start, end), "x"));
    };
    over.ondblclick = () => timeRange.reset();
    over.onkeydown = (event) => {
        const command = RANGE_COMMANDS.find(({ keys }) => keys.includes(event.key));
        if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        command.apply(timeRange);
    };
    timeRange.addEventListener("change", () => plot.setScale("x", { min: timeRange.min, max: timeRange.max }));
}
