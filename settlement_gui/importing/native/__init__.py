"""The product's own tables, known by their exact headings and read with no guessing."""
