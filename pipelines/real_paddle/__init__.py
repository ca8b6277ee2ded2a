"""The one way to talk to a real Paddle or consumer: a child process, whose code is in `inside`."""
