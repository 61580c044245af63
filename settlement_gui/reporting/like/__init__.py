"""Today's report in the form of an earlier workbook."""
