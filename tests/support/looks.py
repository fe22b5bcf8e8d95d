"""What every page must be in a browser: accessible, and no wider than the screen."""

from axe_playwright_python.base import AXE_SCRIPT

# Only the violations leave the browser. Carrying axe's whole report out takes longer than its run.
VIOLATIONS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"]});
    return violations.map(each => `${each.id}: ${each.nodes.map(node => node.html).join(" ")}`);
}"""


def violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT + ";null")
    return page.evaluate(VIOLATIONS)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
