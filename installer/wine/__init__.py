"""Tries the Windows packages under Wine. Nothing here is shipped."""
