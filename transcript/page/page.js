// A frame may ask for two things: a height, and a library.
const tallestFrame = 4000;
const sources = new Map();
let sourceOf = async (library) => JSON.parse(document.getElementById(`library-${library}`)?.text ?? '""');
// A live page replaces sourceOf at its very end, and a frame may ask sooner.
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

function whenNear(frame, act) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    act();
  }, { rootMargin: "1500px" });
  observer.observe(frame);
}

addEventListener("message", ({ source: asker, data }) => {
  const frame = [...document.querySelectorAll("iframe")].find((frame) => frame.contentWindow === asker);
  if (!frame) return;
  if (Number.isFinite(data?.height)) frame.style.height = `${Math.min(data.height, tallestFrame)}px`;
  if (data?.library !== "plotly" && data?.library !== "vega") return;
  whenNear(frame, async () => {
    await parsed;
    if (!sources.has(data.library)) sources.set(data.library, sourceOf(data.library));
    asker.postMessage({ source: await sources.get(data.library) }, "*");
  });
});
