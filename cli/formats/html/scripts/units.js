/* Figures as people read them, written as counters/base/units.c writes them. */

const NS_PER_SECOND = 1e9;

/** @param {number} value */
function threeDigits(value) {
    const size = Math.abs(value);
    return value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

/**
 * @param {number} value
 * @param {string[]} suffixes going up by thousands
 */
function scaled(value, suffixes) {
    let step = 0;
    for (; Math.abs(value) >= 999.5 && step < suffixes.length - 1; step++) value /= 1000;
    return `${step === 0 ? Math.round(value) : threeDigits(value)} ${suffixes[step]}`;
}

/** @param {number} ns */
function duration(ns) {
    const minutes = ns / (60 * NS_PER_SECOND);
    if (minutes < 10) return scaled(ns, ["ns", "us", "ms", "s"]);
    return minutes < 120 ? `${threeDigits(minutes)} min` : `${threeDigits(minutes / 60)} h`;
}

const grouping = new Intl.NumberFormat("en-US");

/**
 * @param {Figure | undefined} value
 * @param {Unit} unit
 */
function show(value, unit) {
    if (value == null) return "-";
    if (unit === "bytes") return scaled(value, ["B", "kB", "MB", "GB", "TB", "PB"]);
    if (unit === "ns") return duration(value);
    if (unit === "id") return String(value);
    const number = Number.isInteger(value) || value >= 100 ? grouping.format(Math.round(value)) : threeDigits(value);
    return unit === "percent" ? `${number}%` : number;
}

/**
 * For the round numbers on an axis: "2 ms", not "2.00 ms".
 * @param {number} value
 * @param {Unit} unit
 */
function showRound(value, unit) {
    return value === 0 ? "0" : show(value, unit).replace(/(\.\d*?)0+(?!\d)/, "$1").replace(/\.(?!\d)/, "");
}

/**
 * @param {Figure} part
 * @param {Figure} whole
 */
function percentage(part, whole) {
    return part == null || !whole ? "-" : `${threeDigits((100 * part) / whole)}%`;
}

/**
 * @param {Figure} later
 * @param {Figure} earlier
 */
function difference(later, earlier) {
    return later == null || earlier == null ? null : Math.max(later - earlier, 0);
}

/**
 * In the browser's time zone, as "perfc report --from" takes times in the local one.
 * @param {number} unixNs
 * @param {boolean} withDate
 * @param {boolean} withMilliseconds
 */
function formatClockTime(unixNs, withDate, withMilliseconds) {
    const unixMs = unixNs / 1e6, localMs = unixMs - new Date(unixMs).getTimezoneOffset() * 60000;
    return new Date(localMs).toISOString().slice(withDate ? 0 : 11, withMilliseconds ? 23 : 19).replace("T", " ");
}

/**
 * @param {Figure} unixNs
 * @param {boolean} [exact] to the millisecond
 */
function showDate(unixNs, exact = false) {
    if (unixNs == null) return "-";
    const minutes = new Date(unixNs / 1e6).getTimezoneOffset();
    const offset = minutes === 0 ? "" : (minutes < 0 ? "+" : "-") + new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16);
    return `${formatClockTime(unixNs, true, exact)} UTC${offset}`;
}

/** @param {string} text */
function capitalize(text) {
    return text[0].toUpperCase() + text.slice(1);
}
