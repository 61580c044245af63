"""The site in space: outlines, positions, sections, contours, CAD drawings and building damage."""
