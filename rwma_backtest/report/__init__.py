"""The terminal, charts and pages. They show results and compute no figure of their own."""
