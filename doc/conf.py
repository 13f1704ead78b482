"""Build with ``sphinx-build -W --keep-going -b html doc doc/_build/html``."""

import skshap

project = "skshap"
release = skshap.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
default_role = "py:obj"
smartquotes = False
toc_object_entries_show_parents = "hide"

autodoc_typehints = "none"
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "within_subsection_order": "FileNameSortKey",
    "ignore_repr_types": r"matplotlib\.|ipywidgets\.|sklearn\.",
    "download_all_examples": False,
    "remove_config_comments": True,
    "write_computation_times": False,
    "min_reported_time": float("inf"),
    "show_signature": False,
}

html_theme = "pydata_sphinx_theme"
html_title = f"skshap {release}"
html_static_path = ["_static"]
html_css_files = ["skshap.css"]
html_show_copyright = False
html_show_sourcelink = False

# One sidebar a page leaves room for 88 columns of code.
single_pages = ["getting_started", "benchmarks", "architecture"]
html_sidebars = {page: [] for page in single_pages}
html_theme_options = {
    "secondary_sidebar_items": {"**": []} | {p: ["page-toc"] for p in single_pages}
}
