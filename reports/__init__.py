"""Self-contained HTML reports, made with matplotlib and Jinja2 and without Qt."""
