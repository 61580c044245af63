"""What each chart shows, as plain data. The window draws it live and reports draw it on paper."""
