// Search the vocabulary as you type.

import { $, element, fill, get } from "./common.js";

export function setUpFinder(choose, leave) {
  const [input, list] = [$("search"), $("results")];
  let concepts = [];
  let at = 0;
  let note = "";
  let searching = Promise.resolve();

  function draw() {
    list.hidden = !input.value.trim() || document.activeElement !== input;
    input.ariaExpanded = String(!list.hidden);
    fill(list, concepts.length ? concepts.map(option) : element("li", { className: "quiet" }, note));
    input.setAttribute("aria-activedescendant", concepts.length ? `result-${at}` : "");
    if (!list.hidden) place();
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  // On the side with more room, and never over the question that the search is for.
  function place() {
    const box = input.getBoundingClientRect();
    const above = box.top - $("text").getBoundingClientRect().bottom;
    const below = Math.min(innerHeight, input.closest("main").getBoundingClientRect().bottom) - box.bottom;
    list.classList.toggle("above", above > below);
    list.style.maxHeight = `${Math.max(above, below) - 14}px`;
  }

  function option(concept, number) {
    const about = concept.definition || concept.synonyms.join("; ");
    return element(
      "li",
      { id: `result-${number}`, role: "option", ariaSelected: String(number === at), onclick: () => take(concept) },
      element("div", { className: "title" }, element("strong", {}, concept.name), element("code", {}, concept.id)),
      about && element("p", { className: "definition" }, about),
    );
  }

  function take(concept) {
    input.value = "";
    concepts = [];
    input.blur();
    leave();
    if (concept) choose(concept);
  }

  async function search() {
    const q = input.value;
    const found = await get("/api/find", { q }).catch((error) => ({ concepts: [], note: `Cannot search: ${error.message}.` }));
    if (q !== input.value) return; // A later search is on its way.
    [concepts, note, at] = [found.concepts, found.note, 0];
    draw();
  }

  input.oninput = () => (searching = search());
  input.onblur = () => draw();
  input.onfocus = () => draw();
  list.onmousedown = (event) => event.preventDefault(); // Or the list would close before the click.
  input.onkeydown = async (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") return take(null);
    await searching;
    if (!concepts.length) return;
    if (event.key === "Enter") return take(concepts[at]);
    at = (at + (event.key === "ArrowDown" ? 1 : concepts.length - 1)) % concepts.length;
    draw();
  };
}
