/* Tables of shares, and the last census of the heap. */

/**
 * A column for the share that one key of each row has of a whole, with a bar.
 * @param {string} key
 * @param {number} whole
 * @param {string} heading
 * @returns {Column}
 */
function shareColumn(key, whole, heading) {
    /** @param {Row} row */
    const cell = (row) => {
        const bar = el("span", "share", percentage(row[key], whole));
        bar.style.setProperty("--share", `${(100 * row[key]) / whole}%`);
        return bar;
    };
    return { ...column(key, "percent", heading), cell };
}

/**
 * @param {Row[]} types each with bytes and a count
 * @param {...Column} more
 */
function typesTable(types, ...more) {
    const total = types.reduce((sum, type) => sum + type.bytes, 0);
    return table([column("type"), column("count", "count", "objects"), column("bytes", "bytes"), shareColumn("bytes", total, "share"), ...more], types);
}

/**
 * @param {string} key of the earlier figure
 * @param {string} heading
 * @returns {Column}
 */
function changeColumn(key, heading) {
    /** @param {Row} row */
    const value = (row) => (row[key] == null ? null : row.bytes - row[key]);
    return { heading, unit: "bytes", value, cell: (row) => `${(value(row) ?? 0) > 0 ? "+" : ""}${show(value(row), "bytes")}` };
}

/** @param {{report: Pick<PerfcReport, "census">}} subject */
function censusSection({ report: { census } }) {
    if (!census) return null;
    const changes = [changeColumn("previous_bytes", "since the previous"), changeColumn("first_bytes", "since the first")];
    const retained = census.types.some((type) => type.retained_bytes != null) ? [column("retained_bytes", "bytes")] : [];
    return section("census", "Census",
        card("Alive by type", remark(`census ${census.number}, at ${showDate(census.start_unix_ns)}`),
            typesTable(census.types, ...retained, ...changes.slice(0, census.number - 1))));
}
