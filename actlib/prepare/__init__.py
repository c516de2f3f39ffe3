"""All that mends or checks a rough clip, before any features are made of it."""

from actlib._lazy import submodules

__getattr__, __dir__, __all__ = submodules(__name__, __path__)
