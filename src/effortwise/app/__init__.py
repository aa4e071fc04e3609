"""What spans features: the engine behind the plugin, the installer, doctor and demo."""
