"""Laying a document out: as pages for a PDF and the preview, in Word, and as a workbook."""
