# The documentation site: uv run --group docs mkdocs build -f .mkdocs.yml
site_name: symgame
site_description: Check the steps of a learning-theory proof.
strict: true
use_directory_urls: false
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
not_in_nav: source/**
validation:
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
markdown_extensions:
  - pymdownx.arithmatex: {generic: true, inline_syntax: [dollar], block_syntax: [dollar]}
  - pymdownx.highlight: {noclasses: true, pygments_style: default}
  - pymdownx.superfences
  - toc: {permalink: true, slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options: {heading_level: 3, show_root_heading: true, show_root_full_path: false, show_source: false, show_if_no_docstring: true}
nav:
  - index.md
  - Start here: [papers.md, tutorial.md, proving.md, proofs.md, gallery.md, installing.md]
  - Writing claims: [notation.md, functions.md, probability.md, bandits.md, rates.md, latex.md]
  - Running checks: [checking.md, ci.md, editors.md, python.md, api.md]
  - Computing: [solve.md, recursions.md, games.md, regression.md]
  - Audits: [audit.md, errata-regression.md, errata-adversaries.md]
  - How it works:
      - trust.md
      - search.md
      - figures.md
      - Methods:
          - methods/squares.md
          - methods/extrema.md
          - methods/transcendental.md
          - methods/sums.md
          - methods/horizon.md
          - methods/potentials.md
          - methods/invariants.md
          - methods/matrix.md
          - methods/convex.md
          - methods/probability.md
  - Developing: [walkthrough.md, extending.md, debugging.md, glossary.md]
  - Changelog: source/CHANGELOG.md
