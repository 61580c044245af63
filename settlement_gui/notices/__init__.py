"""Notices for the site office, by mail or chat. Nothing is sent until they are set up on this computer."""
