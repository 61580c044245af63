"""Icons, translations, control-value presets and the import vocabulary."""
