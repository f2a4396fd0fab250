"""The kinds of plugin, each with the checked call through which the framework uses it."""
