"""What people ask about a program or an error: inspect, diff and explain."""
