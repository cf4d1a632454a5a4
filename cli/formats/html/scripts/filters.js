/* The filters for thread and profile kind, and the selection of a profile's events by thread and time. */

/** @typedef {{label: string, ids: Set<number>}} ThreadOption */

/**
 * The threads that have events, by name. Threads that share a name also have one option together.
 * @param {PerfcReport} report
 * @param {ProfileKind[]} kinds those that were recorded
 * @returns {ThreadOption[]}
 */
function listThreadOptions(report, kinds) {
    /** @type {Map<number, string>} */
    const names = new Map(report.threads.list.map((/** @type {Row} */ row) => [row.id, row.name]));
    /** @type {Set<number>} */
    const threadIds = new Set(kinds.flatMap(({ key }) => [...new Set(/** @type {number[]} */ (report[key].events.thread_id))]));
    const groups = Map.groupBy([...threadIds].sort((a, b) => a - b), (id) => (id === 0 ? "(no thread)" : names.get(id) || "(unnamed)"));
    return [...groups].sort(([a], [b]) => a.localeCompare(b)).flatMap(([name, ids]) => [
        ...(ids.length > 1 ? [{ label: `${name} (${ids.length} threads)`, ids: new Set(ids) }] : []),
        ...ids.map((id) => ({ label: id === 0 ? name : `${name} (${id})`, ids: new Set([id]) })),
    ]);
}

/**
 * @param {string} id
 * @param {string} ariaLabel
 * @param {string[]} labels the first stands for no filter
 */
function createSelect(id, ariaLabel, labels) {
    return el("select", { id, ariaLabel, className: "control", hidden: labels.length < 3 }, ...labels.map((label) => el("option", "", label)));
}

class ProfileFilters {
    /** @type {Map<string, ProfileSection>} by report key */
    sections = new Map();

    /**
     * @param {PerfcReport} report
     * @param {ProfileKind[]} kinds
     */
    constructor(report, kinds) {
        /* A kind has the key "events" only if it was recorded. */
        this.kinds = kinds.filter(({ key }) => report[key]?.events && (report[key].stacks.length > 0 || report[key].types?.length > 0));
        this.threads = listThreadOptions(report, this.kinds);
        this.kindSelect = createSelect("kind-filter", "Profile kind", ["Profile: all", ...this.kinds.map((kind) => kind.heading)]);
        this.threadSelect = createSelect("thread-filter", "Thread of the profiles", ["Thread: all", ...this.threads.map(({ label }) => label)]);
        this.kindSelect.onchange = () => {
            this.applyKind();
            document.getElementById(this.kinds[this.kindSelect.selectedIndex - 1]?.key)?.scrollIntoView();
        };
    }

    /** @returns {ThreadOption | undefined} */
    get thread() {
        return this.threads[this.threadSelect.selectedIndex - 1];
    }

    /**
     * The index of the option for that thread alone, or 0 if it has no events.
     * @param {number} threadId
     */
    findThreadOption(threadId) {
        return 1 + this.threads.findIndex(({ ids }) => ids.size === 1 && ids.has(threadId));
    }

    /**
     * Selects a thread, and scrolls to the first profile on show.
     * @param {number} threadId
     */
    showThread(threadId) {
        this.threadSelect.selectedIndex = this.findThreadOption(threadId);
        this.threadSelect.dispatchEvent(new Event("change"));
        document.querySelector("section.profile:not([hidden])")?.scrollIntoView();
    }

    applyKind() {
        const selected = this.kindSelect.selectedIndex - 1;
        this.kinds.forEach(({ key }, index) => document.getElementById(key)?.toggleAttribute("hidden", selected >= 0 && index !== selected));
    }

    /**
     * Clears the kind filter if it hides `element`.
     * @param {Element | null} element
     */
    revealElement(element) {
        if (!element?.closest("section.profile[hidden]")) return;
        this.kindSelect.selectedIndex = 0;
        this.applyKind();
    }
}

/**
 * The indexes of the events in the selected time range, on `thread` if it is given.
 * @param {PerfcReport} report
 * @param {ProfileEvents} events
 * @param {ThreadOption | undefined} thread
 */
function selectEvents(report, { time_ns, thread_id }, thread) {
    const origin = getOriginNs(report), indexes = [];
    for (let index = 0; index < time_ns.length; index++) {
        const seconds = (time_ns[index] - origin) / NS_PER_SECOND;
        const isInRange = !timeRange.isPartial || (seconds >= timeRange.min && seconds <= timeRange.max);
        if (isInRange && (!thread || thread.ids.has(thread_id[index]))) indexes.push(index);
    }
    return indexes;
}
