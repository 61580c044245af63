"""The menus and the toolbar. Everything that the window can do is here, and so within reach of the keyboard."""
