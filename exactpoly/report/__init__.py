"""Tables, and their rendering as text, Markdown, CSV, LaTeX, HTML and JSON."""
