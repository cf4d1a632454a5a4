/* A table that sorts by any column, and shows its first rows until asked for more. */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => Figure | string | undefined} value what it sorts by
 * @property {Unit} [unit] absent for text
 * @property {(row: Row) => Child} [cell] what it shows, if not the value
 */

const FIRST_ROWS = 10;
const MORE_ROWS = 500; // at a time; tens of thousands would stall the browser
const LONG_TEXT = 24; // characters; longer text may break anywhere

/**
 * A column for one key of the rows. "native_bytes" is headed "native": the figures show their units.
 * @param {string} key
 * @param {Unit} [unit]
 * @param {string} [heading]
 * @returns {Column}
 */
function column(key, unit, heading = key.replace(/_(ns|bytes)$/, "").replace(/[_.]/g, " ")) {
    return { heading, unit, value: (row) => row[key] };
}

/**
 * Unknown values come last in either direction.
 * @param {Row[]} rows
 * @param {Column} by
 * @param {number} direction 1 or -1
 */
function sortRows(rows, by, direction) {
    const collator = new Intl.Collator("en-US", { numeric: true });
    return [...rows].sort((first, second) => {
        const a = by.value(first), b = by.value(second);
        if (a == null || b == null) return Number(a == null) - Number(b == null);
        return direction * (by.unit ? Number(a) - Number(b) : collator.compare(String(a), String(b)));
    });
}

/**
 * @param {Row} row
 * @param {Column} of
 */
function tableCell(row, of) {
    const value = of.value(row);
    const text = typeof value === "string" ? value : show(value, of.unit ?? "count");
    const cell = el("td", of.unit ? "figure" : text.length > LONG_TEXT ? "long" : "", of.cell ? of.cell(row) : text);
    cell.dataset.heading = of.heading; // shown in the cell on a narrow screen
    return cell;
}

/**
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @param {number} [limit]
 */
function table(columns, rows, limit = FIRST_ROWS) {
    let ordered = rows, count = limit;
    const body = el("tbody", "");
    const more = el("button", { className: "link", hidden: rows.length <= limit });
    const draw = () => {
        fill(body, ordered.slice(0, count).map((row) => el("tr", "", ...columns.map((of) => tableCell(row, of)))));
        const all = show(rows.length, "count"), left = rows.length - count;
        fill(more, [left <= 0 ? `Show the first ${limit}` : left <= MORE_ROWS ? `Show all ${all}` : `Show ${MORE_ROWS} more of ${all}`]);
    };
    more.onclick = () => {
        count = count < rows.length ? count + MORE_ROWS : limit;
        draw();
    };

    const headings = columns.map((by) => {
        const heading = el("th", { scope: "col", className: by.unit ? "figure" : "" }, el("button", "", by.heading));
        heading.onclick = () => {
            const before = heading.getAttribute("aria-sort");
            const descending = before ? before === "ascending" : Boolean(by.unit);
            for (const other of headings) other.removeAttribute("aria-sort");
            heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
            ordered = sortRows(rows, by, descending ? -1 : 1);
            draw();
        };
        return heading;
    });
    draw();
    return el("div", "", el("div", "scroll", el("table", "sortable", el("thead", "", el("tr", "", ...headings)), body)), more);
}
