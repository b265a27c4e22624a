site_name: ncdialect
site_dir: build/site
use_directory_urls: false
hooks:
  - tools/site_pages.py

theme:
  name: mkdocs
  highlightjs: false  # It would be fetched from another host; Pygments colours the code instead.

markdown_extensions:
  - codehilite:
      noclasses: true
      guess_lang: false

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: /reference/*.md

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Your data:
      - formats.md
      - other-files.md
      - sounds.md
      - running-texts.md
      - recordings.md
  - Results:
      - command-line.md
      - report.md
      - numbers.md
      - clustering.md
      - explanation.md
      - new-sites.md
      - figures.md
      - statistics.md
      - evaluation.md
  - Extending:
      - generators.md
      - compressors.md
      - plugins.md
      - contributing.md
  - Reference: reference/README.md
  - About:
      - benchmarks.md
      - changelog.md
