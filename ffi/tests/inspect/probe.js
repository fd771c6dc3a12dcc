// Uses the report as a reader would, and leaves what it saw in a comment for page.rs.
{
  const errors = [];
  addEventListener("error", event => errors.push(event.message));
  addEventListener("securitypolicyviolation", event => errors.push(event.blockedURI));
  addEventListener("load", () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(node => node.textContent);
    const click = title => all("#archetypes th button").find(button => button.textContent == title).click();
    const entities = () => texts("#archetypes td:nth-child(2)");
    const seen = {
      errors,
      title: document.title,
      injected: all("img, section script").length,
      sections: texts("h2"),
      advice: texts("#advice article bdi"),
      systems: texts("#systems bdi"),
      syncAfter: texts("#systems .sync bdi"),
      spans: all(".lane div").length,
      spansOutside: all(".lane div").filter(span => {
        const box = span.getBoundingClientRect(), lane = span.parentNode.getBoundingClientRect();
        return box.left < lane.left || box.right > lane.right + 1.5 || box.bottom > lane.bottom;
      }).length,
      byDefault: entities(),
    };
    click("Entities");
    seen.afterClick = entities();
    click("Components");
    seen.byName = texts("#archetypes bdi");
    click("Utilisation");
    seen.bars = all("#archetypes .bar i").map(bar => bar.getBoundingClientRect().width / bar.parentNode.clientWidth);
    document.documentElement.replaceChildren(new Comment("seen " + JSON.stringify(seen).replaceAll(">", "\\u003e")));
  });
}
