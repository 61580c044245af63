"""The preview of an import: each sheet as it was saved, how it was read and proved, and the means to correct it."""
