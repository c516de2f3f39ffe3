format: jb-book
root: book/index
parts:
  - caption: Start
    chapters:
      - file: notebooks/tour
      - file: notebooks/data
      - file: notebooks/trust
  - caption: Depth
    chapters:
      - file: notebooks/dmm
      - file: notebooks/stacog
      - file: notebooks/crc
      - file: notebooks/logp
      - file: notebooks/depth-benchmarks
      - file: notebooks/depth-from-scratch
  - caption: Skeletons
    chapters:
      - file: notebooks/tensors
      - file: notebooks/ntd
      - file: notebooks/nlds
      - file: notebooks/grassmann
      - file: notebooks/sparse-coding
      - file: notebooks/skeleton-benchmarks
      - file: notebooks/skeleton-from-scratch
  - caption: Beyond the papers
    chapters:
      - file: notebooks/views
      - file: notebooks/warping
      - file: notebooks/kernel-ridge
      - file: notebooks/robust-depth
      - file: notebooks/calibration
      - file: notebooks/fusion
  - caption: In practice
    chapters:
      - file: notebooks/own-recordings
      - file: notebooks/rough-recordings
      - file: notebooks/detection
      - file: notebooks/context
  - caption: Appendix
    chapters:
      - file: notebooks/fast-stacog
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/equations
      - file: book/api
        sections:
          - file: book/api-depth
          - file: book/api-skeleton
          - file: book/api-plot
      - file: book/command-line
      - file: book/formats
      - file: book/recipes
      - file: book/datasets
      - file: book/benchmarks
      - file: book/references
      - file: book/contributing
