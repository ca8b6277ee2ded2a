"""These operators, under this guard, go wrong in this target: apply this rewrite, or report this code."""
