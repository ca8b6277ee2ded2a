"""The work on one model, and the processes that do it. No Beam."""
