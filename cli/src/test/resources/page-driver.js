// Uses the plan page as a person would, and leaves what it saw in an attribute for PlanPageTest.
{
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  const visible = () => all(".node").filter((node) => node.checkVisibility());
  const names = () => visible().map((node) => node.querySelector("template").content.firstChild.textContent);
  const background = () => getComputedStyle(document.body).backgroundColor;
  const click = (selector) => document.querySelector(selector).click();
  const type = (text) => {
    const box = document.getElementById("search");
    box.value = text;
    box.dispatchEvent(new Event("input"));
  };

  const seen = { all: names(), causes: all("[data-cause]").map((button) => button.textContent) };
  type("CoreDNS general");
  seen.searched = names();
  type("");

  click("[data-filter=unneeded]");
  seen.unneeded = names();
  click("[data-filter=unneeded]");

  click("[data-cause=NotReplicated]");
  seen.byCause = names();
  visible()[0].click();
  seen.detail = document.getElementById("detail").innerText;

  seen.backgrounds = [background()];
  click("#theme");
  seen.backgrounds.push(background());

  seen.loaders = all("img, [src], [href]").length;
  document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
}
