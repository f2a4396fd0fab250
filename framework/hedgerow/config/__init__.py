"""From a YAML file to checked settings. Nothing past this folder knows YAML."""
