"""The browser: views and forms, one module per page."""
