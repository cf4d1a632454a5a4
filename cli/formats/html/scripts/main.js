/* Reads the report in the page, and shows one of its processes. */

const SECTIONS = [findingsSection, pausesSection, memorySection, growthSection, phasesSection, buildProfileSections,
    censusSection, activitySection, tablesSection];

/** @param {string} id */
function embedded(id) {
    return document.getElementById(id)?.textContent ?? "";
}

/**
 * @param {PerfcReport[]} reports
 * @param {View} view
 * @param {number} position
 */
function showProcess(reports, view, position) {
    dropCharts();
    const report = { ...reports[position], history: mergeHistory(reports[position]) };
    const filters = new ProfileFilters(report, view.profile_kinds);
    const subject = { ...view, ...view.processes[position], report, filters };
    timeRange = new TimeRange(getRunSeconds(subject));
    const sections = [
        ...SECTIONS.flatMap((make) => make(subject)),
        processesSection(reports, position, (chosen) => {
            showProcess(reports, view, chosen);
            history.pushState(null, "", `?process=${chosen}`);
            scrollTo(0, 0);
        }),
    ];
    const links = sections.map((part) => part && el("a", { href: `#${part.id}` }, part.firstChild?.textContent));
    const toolbar = el("div", "toolbar", el("nav", "", ...links),
        el("div", "row", filters.kindSelect, filters.threadSelect, ...createRangeControls(report)));
    const root = document.getElementsByTagName("main")[0];
    fill(root, [pageHeader(subject, reports.length), toolbar, ...sections]);
    root.onclick = ({ target }) => {
        if (target instanceof HTMLAnchorElement) filters.revealElement(document.getElementById(target.hash.slice(1)));
    };
    /* The query names the process, so that Back, reload and a copied URL all keep it. */
    onpopstate = () => {
        if (getProcessIndex(reports) !== position) showProcess(reports, view, getProcessIndex(reports));
    };
}

/** @param {PerfcReport[]} reports */
function getProcessIndex(reports) {
    const index = Number(new URLSearchParams(location.search).get("process"));
    return index in reports ? index : 0;
}

function main() {
    const text = embedded("report"), report = JSON.parse(text);
    const view = JSON.parse(embedded("view"));
    if (view.heap) showHeap(report, view.heap);
    else if (view.diff) showDiff(report, view.diff);
    else {
        const reports = [report, ...report.others];
        showProcess(reports, view, getProcessIndex(reports));
    }
    /* The text itself is saved, because JavaScript rounds integers above 2^53. It is copied only on a click. */
    const saveLink = /** @type {HTMLAnchorElement} */ (document.getElementById("save"));
    Object.assign(saveLink, { href: "#", hidden: false });
    saveLink.addEventListener("click", () => (saveLink.href = URL.createObjectURL(new Blob([text], { type: "application/json" }))), { once: true });
}

main();
