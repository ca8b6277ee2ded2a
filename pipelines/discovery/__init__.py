"""Find the models of a fleet, and the files that go with each."""
