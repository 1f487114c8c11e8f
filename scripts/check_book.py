"""Read the built book in Chromium, with the network blocked: ``make book-test``.

Every page is opened at a laptop's width and a phone's. Screenshots go to build/book-shots.
"""

import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import click
from playwright.sync_api import Browser, Page, Route, expect

from browser import chromium_option, launched
from make_book import ROOT, SITE

SHOTS = ROOT / "build" / "book-shots"
PHOTOGRAPHED = ("index", "15_rotations", "18_video", "notation", "reference", "search")
WIDTHS = {"laptop": 1280, "phone": 375}
SEARCHED, MUST_FIND = "gimbal lock", "02_geometry.html"

# What is wrong with the page as it is drawn, as a list of sentences.
_LOOK = r"""async () => {
  await window.MathJax?.startup?.promise;
  const all = selector => [...document.querySelectorAll(selector)];
  const prose = document.querySelector("main").cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, mjx-container").forEach(one => one.remove());
  const tex = prose.textContent.match(/.{0,20}(\$|\\[a-zA-Z([]).{0,20}/g) ?? [];
  const edge = document.documentElement.clientWidth + 1;
  const scrolls = one => one && (getComputedStyle(one).overflowX == "auto" &&
    one.matches("article *") || scrolls(one.parentElement));
  const outside = one => one.getBoundingClientRect().right > edge && !scrolls(one.parentElement);
  const start = one => one.textContent.trim().slice(0, 40);
  return [
    ...tex.map(text => `raw TeX: ${text}`),
    ...all("mjx-merror, mjx-mtext[style*=red]").map(one => `bad TeX: ${start(one)}`),
    ...all("article :is(p, pre, table, img, mjx-container)").filter(outside)
      .map(one => `cut off: ${one.tagName} ${start(one)}`),
    ...all(".cell_input pre").filter(one => one.scrollWidth > one.clientWidth + 1)
      .map(one => `code is cut off: ${start(one)}`),
    ...all("article img").filter(one => !one.naturalWidth).map(one => `no picture: ${one.src}`),
    ...all("article img").filter(one => /^$|_images/.test(one.alt))
      .map(one => `no alt text: ${one.src}`),
  ];
}"""


@cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def is_broken(link: str, site: Path) -> bool:
    """Does a link to a file lead nowhere, or out of the book?"""
    parts = urlsplit(link)
    if parts.scheme != "file":
        return False
    path = Path(url2pathname(parts.path))
    if not path.is_file() or not path.is_relative_to(site):
        return True
    return bool(parts.fragment) and f'id="{unquote(parts.fragment)}"' not in _text(path)


def open_offline(browser: Browser, width: str, faults: list[str]) -> Page:
    """A tab that notes each request for the network, missing file and script error as a fault."""

    def refuse(route: Route) -> None:
        faults.append(f"asks the network for {route.request.url}")
        route.abort()

    page = browser.new_page(
        viewport={"width": WIDTHS[width], "height": 900},
        color_scheme="dark" if width == "phone" else "light",
    )
    page.route(lambda address: not address.startswith("file:"), refuse)
    page.on("requestfailed", lambda request: faults.append(f"cannot load {request.url}"))
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    return page


def check(browser: Browser, site: Path, width: str) -> list[str]:
    """The faults of every page at one width, and of the search."""
    found: list[str] = []
    faults: list[str] = []
    page = open_offline(browser, width, faults)
    for path in sorted(site.rglob("*.html")):
        if "_static" in path.parts:
            continue
        page.goto(path.as_uri())
        faults += page.evaluate(_LOOK)
        links = page.eval_on_selector_all("a[href]", "all => all.map(one => one.href)")
        faults += [f"broken link: {link}" for link in set(links) if is_broken(link, site)]
        if path.stem in PHOTOGRAPHED:
            page.screenshot(path=SHOTS / f"{path.stem}-{width}.png", full_page=True)
        found += [f"{path.relative_to(site)}, {width}: {fault}" for fault in faults]
        faults.clear()

    page.goto((site / "search.html").as_uri())
    page.locator("main input[type=search]").fill(SEARCHED)
    page.keyboard.press("Enter")
    hit = page.locator(f"#search-results a[href*='{MUST_FIND}']").first
    expect(hit, f"a search for {SEARCHED!r} should find {MUST_FIND}").to_be_visible(timeout=30_000)
    page.screenshot(path=SHOTS / f"search-{width}.png")
    page.close()
    return found


@click.command()
@click.option("--site", type=click.Path(exists=True, path_type=Path), default=SITE)
@chromium_option
def main(site: Path, chromium: str | None) -> None:
    """Fail on raw TeX, a broken link, anything cut off, or a search that finds nothing."""
    SHOTS.mkdir(parents=True, exist_ok=True)
    with launched(chromium) as browser:
        faults = [fault for width in WIDTHS for fault in check(browser, site.resolve(), width)]
    click.echo("\n".join(faults) or "The book reads well at both widths.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
