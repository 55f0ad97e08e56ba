// The address holds the filters: "#place?outcome=fail&search=words". Back, reload and a shared link all restore them.
// The history entry holds the reader's place: the scroll position, the open rows and the focus.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const form = document.querySelector("form.filters");
const controls = form ? [...form.elements].filter((control) => control.name) : [];
const items = all("[data-facets]");
const groups = all("[data-group]");
const folds = all("details");
const focusable = all("a, summary, button, input, select, [id]");
const MOST_OPENED = 40; // With more matches than this, their groups stay closed.
const MOST_UNFOLDED = 5; // With more matches than this, the rows themselves stay closed.
const MOST_LINKED = 10;
let applied = "";
let openedBySearch = [];
let saveTimer;

// All that a row holds, folded or not: its text, id, filter values and `data-search`, and its group's title.
function textOf(row) {
  if (row.searchText === undefined) {
    const groupTitle = row.closest("[data-group]")?.querySelector(":scope > summary .grows")?.textContent;
    const facetValues = row.dataset.facets?.replace(/[^ |=]+=/g, "");
    const unshown = [row, ...all("[data-search]", row)].map((part) => part.dataset.search);
    row.searchText = [row.textContent, row.id, groupTitle, facetValues, ...unshown].join(" ").toLowerCase();
  }
  return row.searchText;
}

const hasAll = (text, words) => words.every((word) => text.includes(word));

function matches(item, chosen, words) {
  const combinations = item.dataset.facets.split("|").map((combination) => combination.split(" "));
  return combinations.some((facets) => hasAll(facets, chosen)) && (!words.length || hasAll(textOf(item), words));
}

function applyFilters() {
  const set = controls.filter((control) => control.value);
  const filters = new URLSearchParams(set.map((control) => [control.name, control.value]));
  if (String(filters) === applied) return;
  applied = String(filters);
  const words = (filters.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = [...filters].filter(([name]) => name !== "search").map((pair) => pair.join("="));
  for (const item of items) item.hidden = !matches(item, chosen, words);
  for (const control of controls) control.classList.toggle("is-set", Boolean(control.value));
  for (const row of openedBySearch.splice(0)) row.open = false;
  const counts = all("[data-noun]").map((list) => showList(list, words));
  form.querySelector("output").replaceChildren(applied && `Matching: ${counts.join(", ")}.`, ...linksElsewhere(words));
  form.querySelector("[type=reset]").hidden = !applied;
}

// Opens, hides and counts the rows and groups of one list. Returns its count in words.
function showList(list, words) {
  const shownIn = (part) => all("[data-facets]:not([hidden])", part);
  const shown = shownIn(list);
  for (const group of groups.filter((group) => list.contains(group))) {
    const count = shownIn(group).length;
    group.hidden = !count;
    group.open = Boolean(applied) && (shown.length <= MOST_OPENED || count === shown.length);
    const isPart = count < all("[data-facets]", group).length;
    group.querySelector(".matching").textContent = isPart ? `${count.toLocaleString("en")} of ` : "";
  }
  // A row that matches only by what is folded inside it opens, so that the reader can see why it is there.
  for (const row of shown.length <= MOST_UNFOLDED ? shown.filter((row) => row.open === false) : []) {
    if (hasAll(row.querySelector("summary").textContent.toLowerCase(), words)) continue;
    row.open = true;
    openedBySearch.push(row);
  }
  list.querySelector(".no-match").hidden = !applied || shown.length > 0;
  return `${shown.length.toLocaleString("en")} ${list.dataset.noun}${shown.length === 1 ? "" : "s"}`;
}

// The filters hide only the rows of lists. Other rows that match are linked, so that "0" is never a false all-clear.
function linksElsewhere(words) {
  if (!words.length) return [];
  const rows = all("main :is(.row, .card, tr, .rows > *)[id]:not([data-noun] *)");
  const found = rows.filter((row) => hasAll(textOf(row), words));
  const links = found.slice(0, MOST_LINKED).flatMap((row, index) => {
    const link = Object.assign(document.createElement("a"), { textContent: row.id });
    link.href = `#${encodeURIComponent(row.id)}?${applied}`;
    return [index ? ", " : " Elsewhere on this page: ", link];
  });
  return found.length > MOST_LINKED ? [...links, ` and ${found.length - MOST_LINKED} more`] : links;
}

function followAddress(savedPlace) {
  const [place, query] = location.hash.slice(1).split("?");
  const filters = new URLSearchParams(query);
  for (const control of controls) control.value = filters.get(control.name) ?? "";
  applyFilters();
  // Unlike decodeURIComponent, this does not throw on a stray percent sign.
  const target = document.getElementById(new URLSearchParams(`id=${place}`).get("id"));
  document.querySelector(".is-target")?.classList.remove("is-target");
  target?.classList.add("is-target");
  if (savedPlace?.folds === folds.length) return restorePlace(savedPlace);
  if (!target) return;
  for (let row = target.closest("details"); row; row = row.parentElement.closest("details")) row.open = true;
  target.scrollIntoView();
  focusOn(target.querySelector(":scope > summary") ?? target);
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1; // A heading or a card takes the focus only with this attribute.
  element.focus({ preventScroll: true });
}

function savePlace() {
  clearTimeout(saveTimer);
  const open = folds.flatMap((fold, index) => (fold.open ? [index] : []));
  const focus = focusable.indexOf(document.activeElement);
  history.replaceState({ folds: folds.length, open, focus, scrollY }, "");
}

// Browsers limit how often the history may be written.
function savePlaceSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(savePlace, 400);
}

function restorePlace(place) {
  const open = new Set(place.open);
  folds.forEach((fold, index) => (fold.open = open.has(index)));
  if (focusable[place.focus]) focusOn(focusable[place.focus]);
  scrollTo(0, place.scrollY);
}

function recordFilters(event) {
  // Back undoes a whole search, not one letter of it.
  const isTyping = event.target.name === "search" && new URLSearchParams(applied).has("search");
  if (!isTyping) savePlace();
  applyFilters();
  history[isTyping ? "replaceState" : "pushState"](null, "", `#${form.dataset.place}${applied && "?"}${applied}`);
  savePlaceSoon();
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
  form.addEventListener("reset", (event) => {
    controls[0].focus(); // The button is about to be hidden.
    setTimeout(recordFilters, 0, event);
  });
}
addEventListener("click", (event) => {
  if (event.target.matches(".command button")) copy(event.target);
  const link = event.target.closest("a");
  if (link) savePlace();
  // A link to where we already are changes no address, but must still open its target.
  if (link?.href === location.href) setTimeout(followAddress);
});
const tables = new ResizeObserver((changes) => {
  for (const { target } of changes) target.classList.toggle("overflows", target.scrollWidth > target.clientWidth + 1);
});
for (const table of all(".scroll")) tables.observe(table);
for (const type of ["scroll", "toggle", "focusin"]) addEventListener(type, savePlaceSoon, true);
addEventListener("popstate", () => clearTimeout(saveTimer));
addEventListener("hashchange", () => followAddress(history.state));
history.scrollRestoration = "manual";
const placeAtStart = history.state;
followAddress(placeAtStart);
// As the page finishes loading, the browser itself goes to the address, and drops the focus.
addEventListener("load", () => followAddress(placeAtStart));
