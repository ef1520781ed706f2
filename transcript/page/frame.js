{
  const report = () => {
    const root = document.documentElement;
    const scrollbar = root.scrollWidth > root.clientWidth ? 16 : 0;
    parent.postMessage({ height: Math.ceil(root.getBoundingClientRect().height) + scrollbar }, "*");
  };
  new ResizeObserver(report).observe(document.documentElement);
  addEventListener("DOMContentLoaded", report);
  addEventListener("load", report);
}
