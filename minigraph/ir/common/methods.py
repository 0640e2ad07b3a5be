"""A tensor's operators and math methods. `make generated` declares them in methods.pyi."""


class Methods:
    """Each op adds its own, with `@export(method=True)`."""
