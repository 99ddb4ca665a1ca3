// Measures the page in each frame, for Browser.inFrames.
window.addEventListener("load", () => {
  const seen = [...document.querySelectorAll("iframe")].map(({ contentDocument: page }) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: page.images.length,
    text: page.body.innerText,
  }));
  document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
});
