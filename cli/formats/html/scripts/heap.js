/* The page of "perfc heap": retained sizes as a flame graph, and the paths from the roots. */

/**
 * @param {string} heading
 * @param {Row[]} rows
 * @param {...Column} columns
 */
function pathsTable(heading, rows, ...columns) {
    return table([...columns, column("count", "count", "objects"), column("label", undefined, heading)], rows);
}

/** @param {HeapView} heap */
function retainedSection({ names, stacks }) {
    return section("retained", "Retained size",
        remark("Each root is as wide as what it alone keeps alive, and each object lies under its shortest path from a root."),
        stacks.length > 0 && new FlameGraph({ names, stacks, unit: "bytes" }).element);
}

/**
 * @param {HeapReport} report
 * @param {HeapView} heap
 */
function showHeap(report, heap) {
    const growth = { ...column("bytes", "bytes", "growth"), value: (/** @type {Row} */ row) => row.bytes - row.previous_bytes };
    const sections = [
        report.retention && section("retention", "Paths to the type",
            card("By bytes", null, pathsTable("path", report.retention, column("bytes", "bytes"), column("retained_bytes", "bytes")))),
        section("roots", "Roots", card("Roots that retain the most", null, pathsTable("root and path", report.roots,
            column("bytes", "bytes", "retained"), column("retained_bytes", "bytes", "by it alone")))),
        retainedSection(heap),
        report.grown_paths && section("grown", "Growth",
            card("Paths that grew", null, pathsTable("path", report.grown_paths, growth, column("bytes", "bytes", "now")))),
        censusSection({ report: { census: report } }),
    ];
    const links = sections.map((part) => part && el("a", { href: `#${part.id}` }, part.firstChild?.textContent));
    fill(document.getElementsByTagName("main")[0], [
        el("header", "", el("h1", "", `The heap of ${report.process.name}`), ...heap.heading.trim().split("\n").map((line) => remark(line))),
        el("nav", "", ...links), ...sections]);
}
