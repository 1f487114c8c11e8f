# The dependencies are listed once, in pyproject.toml.
name: headpose
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - pip
  - pip:
      - -r requirements.txt
