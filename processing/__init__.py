"""The Processing provider: reads parameters, calls the methods, writes and styles results."""
