"""Sphinx's settings for the book. `scripts/make_book.py` gathers its pages, and runs Sphinx."""

from importlib.metadata import version as installed

project = html_title = "Head pose from low-quality images"
author = "the headpose-lib contributors"
release = installed("headpose-lib")

# MathJax comes in a package of its own, so that no page needs the network.
extensions = ["myst_nb", "sphinx-mathjax-offline"]
exclude_patterns = ["downloads"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3  # with GitHub's names, so that one link works in both places
nb_execution_mode = "off"
nb_merge_streams = True

html_theme = "sphinx_book_theme"
html_static_path = ["_static"]
html_css_files = ["book.css"]
html_show_copyright = False
html_copy_source = False
html_theme_options = {"use_download_button": False, "use_fullscreen_button": False}
