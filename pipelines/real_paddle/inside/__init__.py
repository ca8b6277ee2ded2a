"""What runs in Paddle's interpreter. That can be Python 3.8, and has NumPy but nothing else of ours."""
