/* Labels and colours of frames, derived from their names. */

const NOT_A_METHOD = /(^| )\[[^\]]+\]$/; // "[GC]", "malloc [libc.so.6]"
const TYPE_FRAME = /^[a-z]+ /; // a kind's type_prefix, as in "new System.String"

/** @param {string} text */
function stripNamespaces(text) {
    return text.replace(/(?:[\p{L}\d_]+\.)+/gu, "");
}

/**
 * Splits at the dots outside generic arguments. `suffix` is the parameter list and all that follows it.
 * @param {string} name such as "N.List<N.T>..ctor(int)", whose segments are "N", "List<N.T>" and ".ctor"
 */
function splitMethodName(name) {
    const segments = [];
    let depth = 0, start = 0, index = 0;
    for (; index < name.length; index++) {
        const character = name[index];
        if ("<[{".includes(character)) depth++;
        else if (">]}".includes(character)) depth = Math.max(depth - 1, 0);
        else if (depth === 0 && "( ".includes(character)) break;
        else if (depth === 0 && character === "." && index > start) {
            segments.push(name.slice(start, index));
            start = index + 1;
        }
    }
    return { segments: [...segments, name.slice(start, index)], suffix: name.slice(index) };
}

/**
 * Without namespaces, which would fill a narrow frame and are much the same for all.
 * @param {string} name
 */
function shortName(name) {
    if (NOT_A_METHOD.test(name) || name.startsWith("(")) return name;
    if (TYPE_FRAME.test(name)) return stripNamespaces(name);
    const { segments, suffix } = splitMethodName(name);
    return segments.slice(-2).map(stripNamespaces).join(".") + suffix.replace(/^\([^)]*\)/, stripNamespaces);
}

/**
 * The collector, the compiler, native code and types have a hue each; methods have one for each declaring type.
 * @param {string} name
 */
function frameHue(name) {
    if (name.startsWith("[GC")) return 150;
    if (name === "[JIT]") return 265;
    if (NOT_A_METHOD.test(name)) return 210;
    if (TYPE_FRAME.test(name)) return 180;
    let hash = 0;
    for (const character of splitMethodName(name).segments.slice(0, -1).join(".")) hash = (hash * 31 + character.charCodeAt(0)) % 9973;
    return 12 + (hash % 36);
}
