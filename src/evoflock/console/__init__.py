"""The host loop, the web server and its pages."""
