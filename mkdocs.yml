# For scripts/make_site.py, which gathers the pages.
site_name: Tamis
docs_dir: pages
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: teal}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal}
markdown_extensions:
  - pymdownx.superfences
  # The anchors that the pages have in the repository.
  - toc: {permalink: true, slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
# The source files that pages link to.
not_in_nav: |
  /*/
  !/docs/
  /LICENSE.md
nav:
  - README.md
  - Start: [docs/tutorial.md, docs/guides/light-sheet.md, docs/guides/ct.md, docs/gallery.md, docs/coming-from.md]
  - Operations:
      [docs/reference.md, docs/operations.md, docs/filters.md, docs/statistics.md, docs/axes.md, docs/transforms.md,
       docs/motion.md, docs/deconvolution.md, docs/objects.md]
  - Interfaces: [docs/command.md, docs/python.md, docs/notebooks.md, docs/ndimage.md, docs/cpp.md, docs/c.md, docs/fiji.md]
  - Files:
      [docs/files.md, docs/formats/tiff.md, docs/formats/zarr.md, docs/formats/microscopes.md, docs/formats/hdf5.md,
       docs/formats/n5.md, docs/formats/remote.md, docs/formats/volumes.md, docs/formats/dicom.md, docs/formats/pictures.md,
       docs/large-data.md]
  - About: [docs/performance.md, docs/limits.md, CHANGELOG.md, docs/architecture.md, CONTRIBUTING.md]
