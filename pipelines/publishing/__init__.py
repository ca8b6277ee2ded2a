"""Put models into the output, whole or not at all."""
