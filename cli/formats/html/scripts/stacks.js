/* Sums over call stacks. No drawing here. */

/**
 * @typedef {{frames: number[], weight: number}} Stack its frames are places in a list of names, leaf first
 * @typedef {{names: string[], stacks: Stack[], unit: Unit}} Profile
 */

/** @param {Stack[]} stacks */
function weightOf(stacks) {
    return stacks.reduce((sum, stack) => sum + stack.weight, 0);
}

/* The stacks that begin alike. A profile may have a million frames, so only those that are looked at are made. */
class Frame {
    /** @type {Frame[] | undefined} */
    #children;
    depth = 0;

    /**
     * @param {Stack[]} stacks
     * @param {boolean} leavesFirst
     * @param {Frame | null} [parent] absent for the root, which stands for everything
     * @param {number} [name]
     */
    constructor(stacks, leavesFirst, parent = null, name = -1) {
        this.stacks = stacks;
        this.leavesFirst = leavesFirst;
        this.parent = parent;
        this.name = name;
        this.depth = parent ? parent.depth + 1 : 0;
        this.weight = weightOf(stacks);
    }

    /** @returns {number[]} the names from the root, which has none, to this frame */
    get path() {
        return this.parent ? [...this.parent.path, this.name] : [];
    }

    /**
     * The deepest frame that exists along `path`.
     * @param {number[]} path
     */
    findDescendant(path) {
        /** @type {Frame} */
        let frame = this;
        for (const name of path) {
            const child = frame.children.find((candidate) => candidate.name === name);
            if (!child) break;
            frame = child;
        }
        return frame;
    }

    /** The heaviest first. */
    get children() {
        if (this.#children) return this.#children;
        /** @type {Map<number, Stack[]>} */
        const groups = new Map();
        for (const stack of this.stacks) {
            const name = stack.frames.at(this.leavesFirst ? this.depth : -1 - this.depth);
            if (name !== undefined && !groups.get(name)?.push(stack)) groups.set(name, [stack]);
        }
        return (this.#children = [...groups].map(([name, stacks]) => new Frame(stacks, this.leavesFirst, this, name))
            .sort((a, b) => b.weight - a.weight));
    }
}

/**
 * Each method's weight as the leaf, and anywhere in a stack; the heaviest leaf first.
 * @param {Profile} profile
 */
function weighMethods({ names, stacks }) {
    const methods = names.map((method) => ({ method, self: 0, total: 0 }));
    const countedIn = new Int32Array(names.length).fill(-1); // a recursive method counts once for each stack
    stacks.forEach(({ frames, weight }, position) => {
        methods[frames[0]].self += weight;
        for (const name of frames) {
            if (countedIn[name] !== position) methods[name].total += weight;
            countedIn[name] = position;
        }
    });
    return methods.filter((row) => row.total > 0).sort((a, b) => b.self - a.self || b.total - a.total);
}
