"""The duty officer's pages: one module a page, rendered on the server and kept live by static/live.js."""
