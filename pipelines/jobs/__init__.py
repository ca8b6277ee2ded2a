"""A job, from its settings to its finished run."""
