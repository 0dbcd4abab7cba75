/** The page's element with this id. */
export function getElement<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** A new element. A string among its children becomes text, never markup. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

/** Sets an element's text. The same text is not set again, so that a screen reader does not repeat it. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Sets the children of `parent`. A child at the right index is not moved, so it keeps the focus. */
export function setChildren(parent: Element, children: Element[]): void {
  const expected = new Set(children);
  for (const child of [...parent.children]) if (!expected.has(child)) child.remove();
  for (const [index, child] of children.entries()) {
    if (parent.children[index] !== child) {
      parent.insertBefore(child, parent.children[index] ?? null);
    }
  }
}
