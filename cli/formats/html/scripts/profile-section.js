/* The section for one kind of profile: its events over time, and its flame graph and tables for the selection. */

const EVENT_BIN_COUNT = 120;

/** @typedef {Stack & {count: number, type?: string}} ProfileStack */

/** @param {ProfileStack[]} stacks */
function sumCounts(stacks) {
    return stacks.reduce((sum, { count }) => sum + count, 0);
}

/**
 * The names of the frames, and a stack for each in the report. The type of a stack, if any, becomes its leaf frame.
 * @param {Subject} subject
 * @param {ProfileKind} kind
 * @returns {{names: string[], stacks: ProfileStack[]}}
 */
function readStacks({ report, folded }, { key, weight_key, count_key, type_prefix }) {
    /** @type {Row[]} */
    const rows = report[key].stacks;
    const names = report.frames.concat(folded?.names ?? []);
    const types = type_prefix === null ? [] : [...new Set(rows.map(({ type }) => type))];
    const typeFrames = new Map(types.map((type, index) => [type, [names.length + index]]));
    const stacks = rows.map((row, index) => {
        const frames = folded?.[key][index] ?? row.frames;
        return { frames: typeFrames.get(row.type)?.concat(frames) ?? frames, weight: row[weight_key], count: row[count_key], type: row.type };
    });
    return { names: names.concat(types.map((type) => type_prefix + type)), stacks };
}

class ProfileSection {
    summary = el("p", "muted summary");
    coverage = el("p", "coverage");
    tables = el("div", "stacked");
    /** @type {Plot | undefined} */
    plot;

    /**
     * @param {Subject} subject
     * @param {ProfileKind} kind
     */
    constructor(subject, kind) {
        this.subject = subject;
        this.kind = kind;
        this.data = subject.report[kind.key];
        /** @type {ProfileEvents} */
        this.events = this.data.events;
        const { names, stacks } = readStacks(subject, kind);
        this.names = names;
        this.stacks = stacks;
        this.allStacks = this.stacks.filter((stack) => stack.weight > 0);
        this.flameGraph = new FlameGraph({ names: this.names, stacks: this.allStacks, unit: kind.unit });
        const hasStacks = this.allStacks.length > 0;
        this.element = el("section", { id: kind.key, className: "profile" }, el("h2", "", kind.heading), this.summary, this.coverage,
            this.events.time_ns.length > 0 && this.createEventsCard(), hasStacks && this.flameGraph.element, this.tables);
        subject.filters.sections.set(kind.key, this);
        this.update();
        timeRange.addEventListener("change", () => this.update());
        subject.filters.threadSelect.addEventListener("change", () => this.update());
    }

    /** @param {number} ns on the monotonic clock */
    getSeconds(ns) {
        return (ns - getOriginNs(this.subject.report)) / NS_PER_SECOND;
    }

    /* The second from which no event is missing, or 0 if the events add up to the whole profile. */
    getCompleteSince() {
        const weight = this.events[this.kind.weight_key].reduce((sum, value) => sum + value, 0);
        return weight >= weightOf(this.allStacks) ? 0 : this.getSeconds(this.data.events_since_ns ?? Infinity);
    }

    createEventsCard() {
        const { report } = this.subject, { title, unit } = this.kind, times = this.events.time_ns;
        const options = overTime(report, valueAxis(unit), { range: (_, _min, max) => [0, max || 1] });
        const series = { stroke: colour("accent"), fill: colour("accent", "44"), points: { show: false }, paths: uPlot.paths.stepped?.({ align: 1 }) };
        const completeSince = this.getCompleteSince(), drawClear = [(/** @type {Plot} */ plot) => drawPast(plot, completeSince, [])];
        /** @param {Plot} plot */
        const describe = ({ cursor: { idx }, data }) =>
            (idx == null ? [] : [formatRunTime(report, data[0][idx]), `${show(data[1][idx], unit)} per second`]);
        const holder = chart({ ...options, hooks: { ...options.hooks, drawClear }, height: 120, series: [{}, series] }, [[], []], describe);
        this.plot = charts.at(-1)?.plot;
        const onclick = () => timeRange.select(this.getSeconds(times[0]), this.getSeconds(times[times.length - 1] + 1000));
        return card(`${capitalize(title)} per second`,
            remark("Drag to filter. ", el("button", { className: "link", onclick }, "Zoom to the samples")), holder);
    }

    /** @param {number[]} eventIndexes */
    plotEvents(eventIndexes) {
        const { min, max } = timeRange, binSeconds = (max - min) / EVENT_BIN_COUNT, rates = new Array(EVENT_BIN_COUNT).fill(0);
        for (const index of eventIndexes) {
            const bin = Math.floor((this.getSeconds(this.events.time_ns[index]) - min) / binSeconds);
            rates[Math.min(Math.max(bin, 0), EVENT_BIN_COUNT - 1)] += this.events[this.kind.weight_key][index] / binSeconds;
        }
        this.plot?.setData([[...rates.map((_, bin) => min + bin * binSeconds), max], [...rates, rates.at(-1)]]);
    }

    /** @param {number[]} eventIndexes */
    sumEvents(eventIndexes) {
        /** @type {Map<number, ProfileStack>} */
        const sums = new Map();
        for (const index of eventIndexes) {
            const stackIndex = this.events.stack[index];
            const sum = sums.get(stackIndex) ?? { ...this.stacks[stackIndex], weight: 0, count: 0 };
            sum.weight += this.events[this.kind.weight_key][index];
            sum.count += this.events[this.kind.count_key][index];
            sums.set(stackIndex, sum);
        }
        return [...sums.values()].filter((stack) => stack.weight > 0);
    }

    /* For an active filter: what the events cannot show. */
    describeCoverage() {
        const since = this.getCompleteSince();
        if (this.data.events_since_ns == null) return "This profile has no times or threads, so it is shown unfiltered.";
        return since > timeRange.min && "The selection reaches further back than the timed samples, which are complete only from " +
            `${formatRunTime(this.subject.report, since)}. Earlier ones are missing here; they count only in the unfiltered profile.`;
    }

    update() {
        const { report, filters: { thread } } = this.subject, { title, unit, weight_key, count_key } = this.kind;
        const hasFilter = timeRange.isPartial || thread !== undefined, isFiltered = hasFilter && this.data.events_since_ns != null;
        const eventIndexes = selectEvents(report, this.events, thread), stacks = isFiltered ? this.sumEvents(eventIndexes) : this.allStacks;
        const amount = show(weightOf(stacks), unit), count = `${count_key}: ${show(sumCounts(stacks), "count")}`;
        const droppedWeight = this.data[`dropped_${weight_key}`];
        const selection = [describeTimeRange(report), thread?.label].filter(Boolean).join(", ");
        fill(this.summary, isFiltered
            ? [`Selected ${title}: ${amount} of ${show(weightOf(this.allStacks), unit)}; ${count}. Filter: ${selection}.`]
            : [stacks.length > 0 ? `Total ${title}: ${amount}; ${count}.` : "No stacks were recorded.",
                droppedWeight > 0 && ` The stacks of ${show(droppedWeight, unit)} are incomplete.`]);
        fill(this.coverage, [hasFilter && this.describeCoverage()]);
        this.plotEvents(eventIndexes);
        if (stacks !== this.flameGraph.profile.stacks) this.flameGraph.setStacks(stacks);
        fill(this.tables, stacks.length > 0 || !isFiltered ? this.createTables(stacks, isFiltered) : []);
    }

    /**
     * A column whose cells lead to the frames of that name in the flame graph.
     * @param {string} key
     * @param {string} [prefix] of the frame's name
     * @returns {Column}
     */
    createFrameColumn(key, prefix = "") {
        /** @param {Row} row */
        const cell = (row) => {
            const onclick = () => {
                this.subject.filters.revealElement(this.element);
                this.flameGraph.showFrames(prefix + row[key]);
            };
            const hasFrame = this.names.includes(prefix + row[key]);
            return hasFrame ? el("button", { className: "link", title: "Show in the flame graph", onclick }, row[key]) : row[key];
        };
        return { ...column(key), cell };
    }

    /**
     * @param {ProfileStack[]} stacks
     * @param {boolean} isFiltered
     */
    createTables(stacks, isFiltered) {
        return [!isFiltered && this.createProgramMethodsCard(), stacks.length > 0 && this.createMethodsCard(stacks),
            this.createTypesCard(stacks, isFiltered)];
    }

    /* Of the unfiltered profile. */
    createProgramMethodsCard() {
        const { key, unit } = this.kind, rows = this.subject.program_methods?.[key] ?? [], methodColumn = this.createFrameColumn("method");
        /** @param {Row} row whose description starts with its method */
        const cell = (row) => el("span", "", methodColumn.cell?.(row), el("span", "muted", row.description.slice(row.method.length)));
        const columns = [{ ...methodColumn, cell }, column("charged", unit), shareColumn("charged", weightOf(this.allStacks), "share"), column("self", unit)];
        return rows.length > 0 && Object.assign(card("The program's methods", remark("with the framework and native code that they call"),
            table(columns, rows)), { id: `${key}.program_methods` });
    }

    /** @param {ProfileStack[]} stacks */
    createMethodsCard(stacks) {
        const { key, unit, type_prefix } = this.kind, total = weightOf(stacks);
        const columns = [this.createFrameColumn("method"), column("self", unit), shareColumn("self", total, "self share"),
            column("total", unit), shareColumn("total", total, "total share")];
        const methodStacks = type_prefix === null ? stacks : stacks.map(({ frames, weight }) => ({ frames: frames.slice(1), weight }));
        const rows = weighMethods({ names: this.names, stacks: methodStacks.filter(({ frames }) => frames.length > 0), unit });
        return Object.assign(card("Methods", null, table(columns, rows)), { id: `${key}.methods` });
    }

    /**
     * Null unless the report has a table of types with both of the kind's amounts.
     * @param {ProfileStack[]} stacks
     * @param {boolean} isFiltered
     */
    createTypesCard(stacks, isFiltered) {
        const { key, heading, unit, weight_key, count_key, type_prefix } = this.kind;
        /** @type {Row[]} */
        let rows = this.data.types ?? [];
        if (rows[0]?.[weight_key] === undefined || rows[0][count_key] === undefined) return null;
        if (isFiltered)
            rows = [...Map.groupBy(stacks, (stack) => stack.type)]
                .map(([type, group]) => ({ type, [weight_key]: weightOf(group), [count_key]: sumCounts(group) }))
                .sort((a, b) => Number(b[weight_key]) - Number(a[weight_key]));
        const total = rows.reduce((sum, row) => sum + row[weight_key], 0);
        const columns = [this.createFrameColumn("type", type_prefix ?? ""), column(count_key, "count"), column(weight_key, unit),
            shareColumn(weight_key, total, "share")];
        const accuracy = remark(isFiltered || this.data.types_estimated ? "estimated from samples" : "counted exactly");
        return Object.assign(card(`${heading} by type`, accuracy, table(columns, rows)), { id: `${key}.types` });
    }
}

/** @param {Subject} subject */
function buildProfileSections(subject) {
    return subject.filters.kinds.map((kind) => new ProfileSection(subject, kind).element);
}
