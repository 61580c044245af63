"""Ground settlement monitoring, forecasts and alerts for deep excavations."""
