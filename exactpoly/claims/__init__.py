"""Claims written as Python functions, their runner, and the pytest plugin."""
