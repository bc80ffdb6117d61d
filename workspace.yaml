# For running Dagster by hand: CORPUS_PROJECT=DIR DAGSTER_HOME=DIR/.corpus/dagster dagster dev -w workspace.yaml
load_from:
  - python_module:
      module_name: corpus_assets.definitions
      location_name: corpus
