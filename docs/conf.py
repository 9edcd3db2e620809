"""Sphinx settings."""

import doctest
from importlib.metadata import version as installed_version

from docutils import nodes

project = "linkagekit"
release = installed_version("linkagekit")

extensions = [
    "matplotlib.sphinxext.plot_directive",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.doctest",
    "sphinx.ext.napoleon",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
html_theme = "furo"
html_show_copyright = False

autodoc_typehints = "none"
autodoc_member_order = "bysource"
autosummary_ignore_module_all = False
toc_object_entries_show_parents = "hide"
# As plain lists, so that "left, right" stays one entry and types are not taken for references.
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_attr_annotations = False
napoleon_use_param = False
napoleon_use_rtype = False

doctest_default_flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
# Examples write files, so they run in a folder of their own. Saving a class needs a module's name.
doctest_global_setup = """
__name__ = "__main__"
import os, tempfile
_home, _folder = os.getcwd(), tempfile.TemporaryDirectory()
os.chdir(_folder.name)
"""
doctest_global_cleanup = "os.chdir(_home); _folder.cleanup()"

plot_include_source = True
plot_html_show_source_link = False
plot_html_show_formats = False
plot_formats = [("png", 110)]
plot_rcparams = {"savefig.bbox": "tight"}


def _leave_docstrings_to_pytest(app, doctree):
    """Pytest runs the examples in docstrings, with their modules' names in scope."""
    if app.env.docname.startswith("generated/"):
        for example in doctree.findall(nodes.doctest_block):
            example["skipif"] = "True"


def _hide_scikit_learn(app, what, name, member, skip, options):
    """Its estimators gain methods whose docstrings link into its own manual."""
    return True if str(getattr(member, "__module__", "")).startswith("sklearn.") else None


def _hide_private_arguments(app, what, name, member, options, signature, returns):
    """Only a linker makes these results."""
    if name in ("linkagekit.linking.Deduplication", "linkagekit.linking.Linkage"):
        return "", None
    return None


def setup(app):
    app.connect("autodoc-process-signature", _hide_private_arguments)
    app.connect("autodoc-skip-member", _hide_scikit_learn)
    app.connect("doctree-read", _leave_docstrings_to_pytest)
