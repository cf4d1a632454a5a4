/* Makes elements. All text passes through here and becomes text nodes, never markup. */

/**
 * Spells out the characters that could hide or reorder what is around them, as the text report does.
 * @param {string} text
 */
function visible(text) {
    return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
        const code = character.codePointAt(0) ?? 0;
        return (code < 0x80 ? "\\x" : "\\u") + code.toString(16).padStart(code < 0x80 ? 2 : 4, "0");
    });
}

/**
 * Replaces an element's children, and skips those that are null or false.
 * @param {Element} parent
 * @param {Child[]} children
 */
function fill(parent, children) {
    parent.replaceChildren();
    for (const child of children)
        if (child) parent.append(typeof child === "string" ? visible(child) : child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties a string is the class
 * @param {...Child} children
 */
function el(tag, properties, ...children) {
    const element = document.createElement(tag);
    if (properties) Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
    fill(element, children);
    return element;
}

/** @param {...Child} children */
function remark(...children) {
    return el("p", "muted", ...children);
}

/**
 * @param {string} title
 * @param {Child} aside shown opposite the title
 * @param {...Child} children
 */
function card(title, aside, ...children) {
    return el("div", "card", el("div", "row apart", el("h3", "", title), aside), ...children);
}

/**
 * Null if it would be empty.
 * @param {string} id
 * @param {string} title
 * @param {...Child} children
 */
function section(id, title, ...children) {
    return children.some(Boolean) ? el("section", { id }, el("h2", "", title), ...children) : null;
}

/**
 * A label with a dot of colour.
 * @param {string} label
 * @param {string} colour the name of a variable in page.css
 */
function colourKey(label, colour) {
    const key = el("span", "key", label);
    key.style.setProperty("--colour", `var(--${colour})`);
    return key;
}
