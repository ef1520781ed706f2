const server = location.origin + location.pathname;
const main = document.querySelector("main");
const state = document.getElementById("state");
sourceOf = (library) => fetch(`${server}library/${library}`).then((response) => response.text(), () => "");

// The page stays at its end while the reader does, also as frames find their height.
let follows = !location.hash;
let lastTop = 0;
addEventListener("scroll", () => {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 40;
  follows = isAtEnd || (follows && scrollY >= lastTop);
  lastTop = scrollY;
});
addEventListener("click", () => { follows = false; });
new ResizeObserver(() => follows && scrollTo(0, document.documentElement.scrollHeight)).observe(main);

// What is unchanged is never moved, since that would start its frames anew.
function update({ order, html }) {
  const wanted = new Set(order);
  const kept = new Map();
  const opened = new Set();
  for (const section of [...main.children]) {
    if (section.querySelector("details[open]")) opened.add(section.id);
    if (wanted.has(section.dataset.key)) kept.set(section.dataset.key, section);
    else section.remove();
  }
  let previous = null;
  for (const key of order) {
    let section = kept.get(key);
    if (!section) {
      section = Object.assign(document.createElement("template"), { innerHTML: html[key] }).content.firstChild;
      if (opened.has(section.id)) section.querySelector("details")?.setAttribute("open", "");
      main.insertBefore(section, previous ? previous.nextSibling : main.firstChild);
    }
    previous = section;
  }
}

const changes = new EventSource(`${server}changes?version=${document.currentScript.dataset.version}`);
changes.onmessage = (event) => update(JSON.parse(event.data));
changes.onopen = () => { state.textContent = "live"; };
changes.onerror = () => { state.textContent = "not connected"; };
