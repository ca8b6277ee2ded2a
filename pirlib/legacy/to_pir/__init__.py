"""Translate a legacy program to the oldest release of PIR."""
