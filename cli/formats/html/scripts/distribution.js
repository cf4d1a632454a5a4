/* How long pauses were, by kind, over the whole run. */

/* The report has 32 buckets to each doubling; these many make one bar, so that no bucket is split. */
const BAR_EDGES = [1, 38 / 32, 45 / 32, 54 / 32];

/** @param {number} bar */
function barStart(bar) {
    return 2 ** Math.floor(bar / BAR_EDGES.length) * BAR_EDGES[bar % BAR_EDGES.length];
}

/**
 * @param {Histogram} histogram
 * @returns {Map<number, number>} the count in each bar
 */
function barsOf(histogram) {
    const bars = new Map();
    for (const [start, count] of Object.entries(histogram.buckets)) {
        let bar = 0;
        while (barStart(bar + 1) <= Number(start)) bar++;
        bars.set(bar, (bars.get(bar) ?? 0) + count);
    }
    return bars;
}

/**
 * Both axes are logarithmic, so that one long pause shows beside a million short ones.
 * @param {Subject} subject
 */
function distributionChart(subject) {
    const kinds = kindsSeen(subject), counts = kinds.map((kind) => barsOf(subject.report.gc.pauses[kind]));
    const used = counts.flatMap((bars) => [...bars.keys()]);
    if (used.length === 0) return remark("No pause was recorded.");
    const first = Math.max(Math.min(...used) - 3, 0);
    const bars = Array.from({ length: Math.max(...used) + 5 - first }, (_, i) => first + i);
    const most = Math.max(...counts.flatMap((count) => [...count.values()]));
    const floor = 0.5; // where an empty bar is drawn: zero has no logarithm

    /** @param {Plot} plot */
    const describe = (plot) => {
        const ns = plot.posToVal(plot.cursor.left ?? 0, "x"), bar = bars.find((bar) => barStart(bar + 1) > ns) ?? first;
        return [`${duration(barStart(bar))} to ${duration(barStart(bar + 1))}`,
            ...kinds.map((kind, i) => `${subject.kinds[kind]}: ${show(counts[i].get(bar) ?? 0, "count")}`)];
    };
    /* The kinds share each bar's width, side by side. */
    const slots = bars.flatMap((bar) => kinds.map((_, i) =>
        ({ bar, i, start: barStart(bar) * (barStart(bar + 1) / barStart(bar)) ** (i / kinds.length) })));
    const series = kinds.map((kind) => ({
        fill: colour(kind),
        width: 0,
        points: { show: false },
        paths: uPlot.paths.stepped?.({ align: 1 }),
    }));
    return chart({
        height: 170,
        scales: {
            x: { time: false, distr: 3, range: [barStart(first), barStart(first + bars.length - 1)] },
            y: { distr: 3, range: [floor * 1.2, most * 1.5] },
        },
        axes: [{ ...logAxis("ns"), size: 26, grid: { show: false } }, logAxis("count")],
        cursor: { y: false, points: { show: false }, drag: { x: false } },
        series: [{}, ...series],
    }, [slots.map((slot) => slot.start),
        ...counts.map((count, i) => slots.map((slot) => (slot.i === i && count.get(slot.bar)) || floor))], describe);
}
