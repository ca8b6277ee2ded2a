"""The views of a report: the page, JUnit and Markdown."""
