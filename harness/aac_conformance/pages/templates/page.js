// The address is the only state: "#place?outcome=fail&search=words". Back, reload and a shared link all restore it.
const form = document.querySelector("form.filters");
const controls = form ? [...form.elements].filter((control) => control.name) : [];
const items = [...document.querySelectorAll("[data-facets]")];
const groups = [...document.querySelectorAll("[data-group]")];
const MOST_OPENED = 40; // With more matches than this, their groups stay closed.
let applied = "";

// Only words that the reader can see without opening the item: its own line, and that of its group.
function wordsOf(item) {
  const group = item.closest("[data-group]");
  const lines = [item.querySelector(":scope > summary") ?? item, group?.querySelector(":scope > summary .grows")];
  return (item.words ??= lines.map((line) => line?.textContent).join(" ").toLowerCase());
}

function matches(item, chosen, words) {
  const combinations = item.dataset.facets.split("|").map((combination) => combination.split(" "));
  return (
    combinations.some((facets) => chosen.every((facet) => facets.includes(facet))) &&
    words.every((word) => wordsOf(item).includes(word))
  );
}

function filtersInControls() {
  const set = controls.filter((control) => control.value);
  return new URLSearchParams(set.map((control) => [control.name, control.value]));
}

function applyFilters() {
  const filters = filtersInControls();
  if (String(filters) === applied) return;
  applied = String(filters);
  const words = (filters.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = [...filters].filter(([name]) => name !== "search").map((pair) => pair.join("="));
  for (const item of items) item.hidden = !matches(item, chosen, words);
  for (const control of controls) control.classList.toggle("is-set", Boolean(control.value));
  const counts = [...document.querySelectorAll("[data-noun]")].map(showList);
  form.querySelector("output").value = applied ? `Matching: ${counts.join(", ")}.` : "";
  form.querySelector("[type=reset]").hidden = !applied;
}

// Opens, hides and counts the groups of one list. Returns its count in words.
function showList(list) {
  const shownIn = (part) => part.querySelectorAll("[data-facets]:not([hidden])").length;
  const shown = shownIn(list);
  for (const group of groups.filter((group) => list.contains(group))) {
    const count = shownIn(group);
    group.hidden = !count;
    group.open = Boolean(applied) && (shown <= MOST_OPENED || count === shown);
    const isPart = count < group.querySelectorAll("[data-facets]").length;
    group.querySelector(".matching").textContent = isPart ? `${count.toLocaleString("en")} of ` : "";
  }
  list.querySelector(".no-match").hidden = !applied || shown > 0;
  return `${shown.toLocaleString("en")} ${list.dataset.noun}${shown === 1 ? "" : "s"}`;
}

function followAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const filters = new URLSearchParams(query);
  for (const control of controls) control.value = filters.get(control.name) ?? "";
  applyFilters();
  // Unlike decodeURIComponent, this does not throw on a stray percent sign.
  const target = document.getElementById(new URLSearchParams(`id=${place}`).get("id"));
  document.querySelector(".is-target")?.classList.remove("is-target");
  if (!target) return;
  for (let row = target.closest("details"); row; row = row.parentElement.closest("details")) row.open = true;
  target.classList.add("is-target");
  target.scrollIntoView();
}

function recordFilters(event) {
  // Back undoes a whole search, not one letter of it.
  const isTyping = event.target.name === "search" && new URLSearchParams(applied).has("search");
  applyFilters();
  history[isTyping ? "replaceState" : "pushState"](null, "", `#${form.dataset.place}${applied && "?"}${applied}`);
}

async function copy(button) {
  const command = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
  } catch {
    // A page served over plain HTTP has no clipboard interface.
    getSelection().selectAllChildren(command);
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", recordFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => setTimeout(recordFilters, 0, event));
}
addEventListener("click", (event) => {
  if (event.target.matches(".command button")) copy(event.target);
  // A link to where we already are changes no address, but must still open its target.
  if (event.target.closest("a")?.href === location.href) followAddress();
});
const tables = new ResizeObserver((changes) => {
  for (const { target } of changes) target.classList.toggle("overflows", target.scrollWidth > target.clientWidth + 1);
});
for (const table of document.querySelectorAll(".scroll")) tables.observe(table);
addEventListener("hashchange", followAddress);
followAddress();
