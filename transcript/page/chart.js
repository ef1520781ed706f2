// The page holds one copy of each library, and hands it to a chart that comes into view.
const library = document.currentScript.dataset.library;
const published = {
  plotly: ["https://cdn.plot.ly/plotly-3.0.1.min.js"],
  vega: ["vega@6", "vega-lite@6", "vega-embed@7"].map((name) => `https://cdn.jsdelivr.net/npm/${name}`),
};
const run = (properties) => document.head.append(Object.assign(document.createElement("script"), properties));
const fetched = (src) => new Promise((onload, fail) => run({ src, onload, onerror: () => fail(new Error(`${src} cannot be reached`)) }));

async function draw(source) {
  if (source) {
    run({ text: source });
  } else {
    for (const address of published[library]) await fetched(address);
  }
  const figure = JSON.parse(document.getElementById("figure").text);
  if (library === "plotly") {
    await Plotly.newPlot("chart", { ...figure, layout: { height: 450, ...figure.layout }, config: { responsive: true, displaylogo: false, ...figure.config } });
  } else {
    await vegaEmbed("#chart", figure, { actions: false });
  }
  document.getElementById("still").remove();
}

addEventListener("message", (event) => {
  if (event.source !== parent) return;
  draw(event.data.source).catch((error) => {
    document.querySelector("#still p").textContent = `The chart cannot be drawn: ${error.message}`;
  });
});
parent.postMessage({ library }, "*");
