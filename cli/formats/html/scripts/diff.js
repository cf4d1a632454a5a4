/* The page of "perfc diff": a differential flame graph and ranked tables for each kind of profile. */

/**
 * @typedef {{old: number, new: number, noise: number}} Change `noise` is the largest difference that sampling explains
 * @typedef {{names: string[], stacks: (Change & {frames: number[]})[]}} DiffGraph
 * @typedef {{graphs: DiffGraph[], tables: {key: string, name_key: string, title: string}[]}} DiffView
 */

const GROWTH_HUE = 4;
const SHRINKAGE_HUE = 215;

/**
 * Independent errors add in quadrature.
 * @param {Change[]} changes
 * @returns {Change}
 */
function sumChanges(changes) {
    return changes.reduce((sum, change) => ({ old: sum.old + change.old, new: sum.new + change.new, noise: Math.hypot(sum.noise, change.noise) }),
        { old: 0, new: 0, noise: 0 });
}

/** @param {Change} change */
function isSignificant(change) {
    return Math.abs(change.new - change.old) > change.noise;
}

/**
 * @param {Change} change
 * @param {Unit} unit
 */
function formatGrowth(change, unit) {
    const growth = change.new - change.old;
    return `${change.noise > 0 && !isSignificant(change) ? "~ " : ""}${growth < 0 ? "-" : "+"}${show(Math.abs(growth), unit)}`;
}

/**
 * @param {Change} change
 * @param {Unit} unit
 */
function formatChange(change, unit) {
    return `${show(change.old, unit)} to ${show(change.new, unit)} (${formatGrowth(change, unit)})`;
}

/** @param {Frame} frame whose stacks are also changes */
function getFrameChange(frame) {
    return sumChanges(/** @type {(Stack & Change)[]} */ (frame.stacks));
}

class DifferentialFlameGraph extends FlameGraph {
    /**
     * @param {Box} box
     * @param {Frame} focus
     */
    button(box, focus) {
        const button = super.button(box, focus), change = getFrameChange(box.frame);
        const share = (change.new - change.old) / Math.max(change.old, change.new);
        button.classList.add(!isSignificant(change) ? "unchanged" : share > 0 ? "grown" : "shrunk");
        button.style.setProperty("--hue", String(share > 0 ? GROWTH_HUE : SHRINKAGE_HUE));
        button.style.setProperty("--saturation", `${isSignificant(change) ? 30 + 70 * Math.abs(share) : 0}%`);
        return button;
    }

    /**
     * @param {Frame | undefined} frame
     * @param {number} x
     * @param {number} y
     */
    explain(frame, x, y) {
        super.explain(frame, x, y);
        if (frame) this.tip.append(`\n${formatChange(getFrameChange(frame), this.profile.unit)}`);
    }
}

/**
 * A stack that one side lacks has no width there, so the reader can switch sides.
 * @param {DiffGraph} graph
 * @param {Unit} unit
 */
function buildDifferentialGraph({ names, stacks }, unit) {
    const container = el("div", ""), usesOld = el("input", { type: "checkbox", className: "old-widths" });
    const drawGraph = () => {
        const weighted = stacks.map((stack) => ({ ...stack, weight: usesOld.checked ? stack.old : stack.new }));
        fill(container, [weightOf(weighted) > 0 && new DifferentialFlameGraph({ names, stacks: weighted, unit }).element]);
    };
    usesOld.onchange = drawGraph;
    drawGraph();
    return el("div", "", remark("Red grew, blue shrank, and grey is unchanged or within sampling noise (~). ",
        el("label", "", usesOld, " Widths of the old side, to see what is gone")), container);
}

/**
 * @param {Row} diff
 * @param {DiffView["tables"][number]} info
 */
function buildDiffTable(diff, { key, name_key, title }) {
    const rows = /** @type {(Row & Change)[]} */ (diff[key]).filter((row) => row.new !== row.old), unit = diff.unit;
    /** @type {Column} */
    const growth = { heading: "change", unit, value: (row) => row.new - row.old, cell: (row) => formatGrowth(/** @type {Change} */ (row), unit) };
    const columns = [column(name_key), column("old", unit), column("new", unit), growth];
    return rows.length > 0 && Object.assign(card(title, null, table(columns, rows)), { id: `${diff.profile}.${key}` });
}

/**
 * @param {Row} comparison as "perfc diff --format json" writes it
 * @param {DiffView} view
 */
function showDiff(comparison, { graphs, tables }) {
    const sections = [comparison, ...comparison.others].map((diff, index) =>
        section(diff.profile, `${diff.title[0].toUpperCase()}${diff.title.slice(1)}: ${formatChange(diff.total, diff.unit)}`,
            buildDifferentialGraph(graphs[index], diff.unit), ...tables.map((info) => buildDiffTable(diff, info))));
    fill(document.getElementsByTagName("main")[0], [el("header", "", el("h1", "", `${comparison.old} to ${comparison.new}`)), ...sections]);
}
