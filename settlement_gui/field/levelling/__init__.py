"""Levelling: `dini`, `gsi` and `field_book` read `lines`; `marks` ties them together; `closure` checks and adjusts them."""
