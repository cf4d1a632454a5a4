/* A flame graph, with the root on top. A click zooms to a frame, and a search marks frames by name. */

const FRAME_HEIGHT = 18;
const NARROWEST_SHARE = 0.001; // of the width; narrower frames are drawn only after zooming
const NARROWEST_LABELLED_SHARE = 0.02;
const MOST_BOXES = 6000; // more would make the browser slow
const WHOLE_NAME_PIXELS = 640; // of the window's width; a narrower frame gets the short name
const MAX_PAGE_PIXELS = 1280;

/** @typedef {{frame: Frame, left: number, width: number}} Box */

/**
 * Where each frame goes when `focus` fills the width. Its callers stay above it.
 * @param {Frame} focus
 * @param {number} narrowest
 * @returns {Box[]} from the top row down
 */
function layOutFrames(focus, narrowest) {
    const boxes = [];
    for (let frame = /** @type {Frame | null} */ (focus); frame; frame = frame.parent) boxes.unshift({ frame, left: 0, width: 1 });
    for (let i = focus.depth; i < boxes.length; i++) {
        if (boxes.length > MOST_BOXES && narrowest < NARROWEST_LABELLED_SHARE) return layOutFrames(focus, 2 * narrowest);
        /** @type {number} */
        let left = boxes[i].left;
        for (const frame of boxes[i].frame.children) {
            const width = frame.weight / focus.weight;
            if (width < narrowest) break;
            boxes.push({ frame, left, width });
            left += width;
        }
    }
    return boxes;
}

class FlameGraph {
    frames = el("div", "frames");
    tip = el("div", "tip");
    matched = el("span", "matched muted");
    search = el("input", { type: "search", className: "control", placeholder: "Search", ariaLabel: "Search frames" });
    onlyMatches = el("input", { type: "checkbox" });
    leavesFirst = el("input", { type: "checkbox" });
    reset = el("button", "control", "Reset zoom");
    element = el("div", "card flame",
        el("div", "row", this.search, el("label", "", this.onlyMatches, " Only matching stacks"),
            el("label", "", this.leavesFirst, " Leaves first"), this.reset, this.matched),
        this.frames, remark("Click a frame to zoom in, and one above it to zoom out. The arrow keys move between frames."), this.tip);
    /** @type {Map<EventTarget | null, Frame>} */
    shown = new Map();
    /** @type {boolean[]} for each name */
    matches = [];
    /**
     * The zoom in each direction, as the names from the root to the focus. That of the other direction filters the stacks.
     * @type {{callers: number[], leaves: number[]}}
     */
    paths = { callers: [], leaves: [] };

    /** @param {Profile} profile */
    constructor(profile) {
        /** @type {Profile} */
        this.profile = profile;
        this.total = weightOf(profile.stacks);
        this.focus = this.root = new Frame(profile.stacks, false);
        this.matching = profile.stacks;
        this.search.oninput = () => {
            this.find();
            this.revealResult();
        };
        this.onlyMatches.onchange = this.leavesFirst.onchange = () => {
            this.paths[this.direction] = this.focus.path;
            this.regroup();
            this.revealResult();
        };
        this.reset.onclick = () => this.resetZoom();
        this.frames.onkeydown = (event) => this.handleKey(event);
        this.frames.onclick = ({ target }) => this.choose(this.shown.get(target));
        this.frames.onmousemove = ({ target, clientX, clientY }) => this.explain(this.shown.get(target), clientX, clientY);
        this.frames.addEventListener("focusin", ({ target }) => {
            const { left, bottom } = /** @type {Element} */ (target).getBoundingClientRect();
            this.explain(this.shown.get(target), left, bottom);
        });
        for (const type of ["mouseleave", "focusout"]) this.frames.addEventListener(type, () => this.tip.replaceChildren());
        this.zoom(this.root);
    }

    get direction() {
        return this.root.leavesFirst ? "leaves" : "callers";
    }

    /* The zoom of the direction that is not on show. */
    get filterPath() {
        return this.leavesFirst.checked ? this.paths.callers : this.paths.leaves;
    }

    get showsOnlyMatches() {
        return this.onlyMatches.checked && this.search.value.trim() !== "";
    }

    /** @param {Frame} frame */
    nameOf(frame) {
        const { names } = this.profile, path = this.filterPath;
        if (frame.parent) return names[frame.name];
        const scope = path.length === 0 ? "" : frame.leavesFirst ? ` under ${names[path[path.length - 1]]}` : ` ending in ${names[path[0]]}`;
        return `all${scope}${this.showsOnlyMatches ? " that match" : ""}`;
    }

    /** @param {number} weight */
    describe(weight) {
        return `${show(weight, this.profile.unit)}, ${percentage(weight, this.total)} of all`;
    }

    /**
     * @param {Frame | undefined} frame
     * @param {number} x in the window
     * @param {number} y
     */
    explain(frame, x, y) {
        this.tip.textContent = frame ? `${visible(this.nameOf(frame))}\n${this.describe(frame.weight)}` : "";
        const { left, top, width } = this.element.getBoundingClientRect();
        this.tip.style.left = "0"; // so that it is measured unwrapped
        this.tip.style.left = `${Math.max(Math.min(x - left + 12, width - this.tip.offsetWidth - 8), 0)}px`;
        this.tip.style.top = `${y - top + 16}px`;
    }

    /**
     * @param {Box} box
     * @param {Frame} focus
     */
    button({ frame, left, width }, focus) {
        const name = this.nameOf(frame), labelled = width >= NARROWEST_LABELLED_SHARE;
        const className = frame.depth < Math.max(focus.depth, 1) ? "frame above" : "frame";
        const button = el("button", { className, tabIndex: frame === focus ? 0 : -1, ariaLabel: visible(name) },
            labelled && (width * Math.min(innerWidth, MAX_PAGE_PIXELS) >= WHOLE_NAME_PIXELS ? name : shortName(name)));
        Object.assign(button.style, { top: `${frame.depth * FRAME_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
        button.style.setProperty("--hue", String(frameHue(name)));
        return button;
    }

    /** @param {Frame} focus */
    zoom(focus) {
        const boxes = layOutFrames(focus, NARROWEST_SHARE), buttons = boxes.map((box) => this.button(box, focus));
        this.shown = new Map(boxes.map((box, i) => [buttons[i], box.frame]));
        fill(this.frames, buttons);
        this.frames.style.height = `${(boxes[boxes.length - 1].frame.depth + 1) * FRAME_HEIGHT}px`;
        this.focus = focus;
        this.reset.disabled = focus === this.root && this.filterPath.length === 0;
        this.mark();
        return buttons[focus.depth];
    }

    /** @param {Frame | undefined} frame */
    choose(frame) {
        if (!frame) return;
        this.paths[this.direction] = frame.path;
        this.zoom(frame).focus({ preventScroll: true });
    }

    resetZoom() {
        this.paths = { callers: [], leaves: [] };
        this.regroup();
        this.frames.scrollTop = 0;
    }

    /**
     * The graph is one tab stop, and the arrow keys move the focus within it.
     * @param {KeyboardEvent} event
     */
    handleKey(event) {
        const current = this.shown.get(event.target);
        if (!current || !event.key.startsWith("Arrow") || event.altKey) return;
        event.preventDefault();
        const entries = [...this.shown], index = entries.findIndex(([, frame]) => frame === current);
        const neighbour = entries[index + (event.key === "ArrowLeft" ? -1 : 1)];
        const next = event.key === "ArrowUp" ? entries.find(([, frame]) => frame === current.parent)
            : event.key === "ArrowDown" ? entries.find(([, frame]) => frame.parent === current)
            : neighbour?.[1].depth === current.depth ? neighbour : undefined;
        if (!next) return;
        for (const button of this.frames.querySelectorAll('[tabindex="0"]')) button.setAttribute("tabindex", "-1");
        Object.assign(/** @type {HTMLElement} */ (next[0]), { tabIndex: 0 }).focus();
    }

    /* Rebuilds the tree, and restores the zoom as far as its frames still exist. */
    regroup() {
        const leavesFirst = this.leavesFirst.checked, path = this.filterPath;
        const stacks = (this.showsOnlyMatches ? this.matching : this.profile.stacks)
            .filter(({ frames }) => path.every((name, depth) => frames.at(leavesFirst ? -1 - depth : depth) === name));
        this.root = new Frame(stacks, leavesFirst);
        this.zoom(this.root.findDescendant(this.paths[this.direction]));
    }

    /**
     * Keeps the search, the direction and the zoom.
     * @param {Stack[]} stacks whose frames index the same names
     */
    setStacks(stacks) {
        this.profile = { ...this.profile, stacks };
        this.total = weightOf(stacks);
        this.matchStacks();
        this.regroup();
    }

    /**
     * Shows the stacks that contain a frame with exactly this name.
     * @param {string} name
     */
    showFrames(name) {
        this.search.value = `"${name}"`;
        this.onlyMatches.checked = true;
        this.matchStacks();
        this.resetZoom();
        this.revealResult();
        this.search.focus({ preventScroll: true });
    }

    /* Scrolls to the heaviest match at or below the focus, or else to the focus. */
    revealResult() {
        let result = this.focus, weight = 0;
        for (const frame of this.shown.values())
            if (this.matches[frame.name] && frame.depth >= this.focus.depth && frame.weight > weight) [result, weight] = [frame, frame.weight];
        const top = result.depth * FRAME_HEIGHT, { scrollTop, clientHeight } = this.frames;
        if (top < scrollTop || top + FRAME_HEIGHT > scrollTop + clientHeight) this.frames.scrollTop = top - clientHeight / 2;
        this.element.scrollIntoView({ block: "nearest" });
    }

    /* A stack counts once, however many of its frames match. A query in double quotes matches whole names only. */
    matchStacks() {
        const query = this.search.value.trim(), exactName = query.match(/^"(.+)"$/s)?.[1], substring = query.toLowerCase();
        /** @param {string} name */
        const isMatch = (name) => (exactName ? name === exactName : `${name}\n${shortName(name)}`.toLowerCase().includes(substring));
        this.matches = query ? this.profile.names.map(isMatch) : [];
        this.matching = query ? this.profile.stacks.filter((stack) => stack.frames.some((name) => this.matches[name])) : [];
        fill(this.matched, [query && `Matched: ${this.describe(weightOf(this.matching))}`]);
    }

    find() {
        this.matchStacks();
        if (this.onlyMatches.checked) this.regroup();
        else this.mark();
    }

    mark() {
        for (const [button, frame] of this.shown)
            /** @type {Element} */ (button).classList.toggle("match", this.matches[frame.name] === true);
    }
}
