"""How good forecasts have been on a site."""
