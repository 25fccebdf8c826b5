"""The Python API for prices: its functions, and the objects that they return."""
