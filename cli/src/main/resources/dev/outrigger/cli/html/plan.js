// Filters the tiles and shows the chosen node. It never turns text into markup.

const search = document.getElementById("search");
const detail = document.getElementById("detail");

const tiles = Array.from(document.querySelectorAll(".node"), (element) => {
  const content = element.querySelector("template").content;
  const group = element.closest(".group").querySelector("h2").firstChild;
  const parts = [group, ...content.querySelectorAll("h2, h3, p:not(.fix)")];
  return {
    element,
    content,
    codes: element.dataset.codes.split(" "),
    text: parts.map((part) => part.textContent.toLowerCase()).join(" "),
  };
});

/** @param {"filter" | "cause"} kind */
function pressed(kind) {
  const buttons = document.querySelectorAll(`[data-${kind}][aria-pressed="true"]`);
  return Array.from(buttons, (button) => button.dataset[kind]);
}

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/);
  const standings = pressed("filter");
  const causes = pressed("cause");
  let shown = 0;
  for (const { element, codes, text } of tiles) {
    const standing = element.dataset.standing;
    const matches =
      words.every((word) => text.includes(word)) &&
      (standings.length === 0 || standings.includes(standing)) &&
      (causes.length === 0 || (standing === "blocked" && causes.some((cause) => codes.includes(cause))));
    element.hidden = !matches;
    shown += matches ? 1 : 0;
  }
  document.getElementById("shown").textContent = shown === tiles.length ? "" : `${shown} of ${tiles.length} shown`;
}

/** @param {{element: HTMLElement, content: DocumentFragment}} tile */
function choose({ element, content }) {
  const previous = document.querySelector(".node[aria-current]");
  previous?.removeAttribute("aria-current");
  detail.hidden = previous === element;
  if (!detail.hidden) {
    element.setAttribute("aria-current", "true");
    detail.replaceChildren(content.cloneNode(true));
    detail.scrollIntoView({ block: "nearest" });
  }
}

function switchTheme() {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
}

for (const tile of tiles) {
  tile.element.addEventListener("click", () => choose(tile));
}
for (const button of document.querySelectorAll("[aria-pressed]")) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", String(button.getAttribute("aria-pressed") !== "true"));
    applyFilters();
  });
}
search.addEventListener("input", applyFilters);
document.getElementById("theme").addEventListener("click", switchTheme);
