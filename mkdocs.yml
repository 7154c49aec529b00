site_name: factored
site_description: Finite factored sets, temporal inference and causal abstraction
use_directory_urls: false # so that site/index.html opens without a server
theme: { name: readthedocs, highlightjs: false }
extra_css: [style.css]
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - index.md
  - Tutorial: tutorial.md
  - Factored sets: [partitions.md, factored-sets.md, factorizations.md, probability.md, observation.md, axioms.md]
  - Time: [databases.md, inference.md, explanations.md, certificates.md, lean.md, data.md, tables.md]
  - Proofs: [proofs/README.md, proofs/laws.md, proofs/size-bound.md, proofs/stick-breaking.md, proofs/new-theorems.md]
  - Causal models: [circuits.md, networks.md, abstraction.md, neural.md, abstraction-and-factored-sets.md, abstraction-error.md]
  - Project: [pictures.md, glossary.md, performance.md, internals.md, contributing.md]
  - Reference: [Overview: reference.md]
