# Written by `make generated`.
__all__ = []
