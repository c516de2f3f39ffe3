title: 3D Action Recognition, Derived
author: the actlib contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, .github, .pytest_cache, node_modules, _build]

# The repository's address, which the publishing workflow fills in. The Binder, Colab and
# repository buttons appear once it is set.
repository:
  url: ""
  branch: main

launch_buttons:
  notebook_interface: jupyterlab
  binderhub_url: https://mybinder.org
  colab_url: https://colab.research.google.com

# Notebooks are committed with their outputs, and the tests re-run them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath, deflist]
  myst_dmath_double_inline: true

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx.ext.viewcode]
  local_extensions:
    extension: book
  recursive_update: true
  config:
    # scikit-learn adds these methods to each classifier, with links into its own manual.
    autodoc_default_options: {exclude-members: "set_fit_request, set_score_request"}
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    html_css_files: [book.css, live.css]
    html_js_files: [book.js, live.js]
    html_static_path: [book/_static]
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_merge_streams: true
    napoleon_use_ivar: true
    napoleon_use_param: false
    strip_signature_backslash: true # keeps the underscore of classes_
    html_theme_options:
      # Without this the phone menu does not open, and there are two search boxes.
      navbar_persistent: []
